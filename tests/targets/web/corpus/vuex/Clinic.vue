<script setup>
import { ref } from "vue";
import { useStore } from "vuex";

const store = useStore();
const name = ref("");

function submit() {
  store.dispatch("waitingRoom/checkIn", name.value);
  name.value = "";
}
</script>

<template>
  <h1>{{ store.state.doctor }}</h1>
  <form @submit.prevent="submit"><input v-model="name" /></form>
  <p v-for="patient in store.state.waitingRoom.patients" :key="patient.position">{{ patient.name }}</p>
</template>
