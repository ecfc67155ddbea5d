<script setup>
import { ref } from "vue";
import { useRoutine } from "./store.js";

const routine = useRoutine();
const label = ref("");

function submit() {
  routine.adopt(label.value);
  label.value = "";
}
</script>

<template>
  <form @submit.prevent="submit"><input v-model="label" /></form>
  <p v-for="habit in routine.habits" :key="habit.label" @click="habit.streak++">{{ habit.label }}</p>
  <footer>Best streak: {{ routine.longestStreak }}</footer>
</template>
