<script setup>
import { ref } from "vue";
import LoanDesk from "./LoanDesk.vue";

const loans = ref([]);

function lend(title) {
  loans.value.push({ title, days: 14 });
}
</script>

<template>
  <LoanDesk @lend="lend" />
  <p v-for="loan in loans" :key="loan.title">{{ loan.title }}, due in {{ loan.days }} days</p>
</template>
