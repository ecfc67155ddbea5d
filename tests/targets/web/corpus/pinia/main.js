import { createPinia } from "pinia";
import { createApp } from "vue";
import Habits from "./Habits.vue";

createApp(Habits).use(createPinia()).mount("#app");
