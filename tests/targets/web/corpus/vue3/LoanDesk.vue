<script setup>
import { ref } from "vue";

const emit = defineEmits(["lend"]);
const title = ref("");

function submit() {
  emit("lend", title.value);
  title.value = "";
}
</script>

<template>
  <form @submit.prevent="submit"><input v-model="title" /></form>
</template>
