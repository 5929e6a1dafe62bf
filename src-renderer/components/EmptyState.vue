<script setup lang="ts">
defineProps<{ title: string; text?: string }>()
</script>

<template>
  <div class="empty">
    <strong>{{ title }}</strong>
    <p v-if="text" class="muted">{{ text }}</p>
    <div v-if="$slots.default" class="row"><slot /></div>
  </div>
</template>

<style scoped>
.empty {
  display: grid;
  flex: 1;
  place-content: center;
  justify-items: center;
  gap: 0.5rem;
  height: 100%;
  padding: 1.5rem;
  text-align: center;
}

strong {
  font-size: 1.25rem;
  font-weight: 600;
}

p {
  max-width: 34em;
  text-wrap: balance;
}
</style>
