"""What a process engineer would write to get the same files into SQLite. Usage: import.py DATABASE FILE..."""
import json
import resource
import sqlite3
import sys

import pandas

database = sqlite3.connect(sys.argv[1])
for number, path in enumerate(sys.argv[2:]):
    pandas.read_csv(path).to_sql(f"table_{number}", database, index=False)
database.close()

usage = resource.getrusage(resource.RUSAGE_SELF)
print(json.dumps({"cpuSeconds": usage.ru_utime + usage.ru_stime, "peakMb": usage.ru_maxrss / 1024}))
