import Vue from "vue2/dist/vue.esm.js";

const Recipe = {
  data: () => ({ dish: "Soup", ingredients: [], draft: "" }),
  methods: {
    addIngredient(name) {
      this.ingredients.push({ name, grams: 100 });
      this.draft = "";
    },
  },
  template: `
    <form @submit.prevent="addIngredient(draft)">
      <h1>{{ dish }}</h1>
      <input v-model="draft">
      <p v-for="item in ingredients" :key="item.name">{{ item.grams }} g of {{ item.name }}</p>
    </form>`,
};

new Vue({ render: (h) => h(Recipe) }).$mount("#app");
