import { defineStore } from "pinia";
import { computed, ref } from "vue";

export const useRoutine = defineStore("routine", () => {
  const habits = ref([]);
  const longestStreak = computed(() => Math.max(0, ...habits.value.map((habit) => habit.streak)));

  function adopt(label) {
    habits.value.push({ label, streak: 0 });
  }

  return { habits, longestStreak, adopt };
});
