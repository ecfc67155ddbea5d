import { createApp } from "vue";
import { createStore } from "vuex";
import Clinic from "./Clinic.vue";

const waitingRoom = {
  namespaced: true,
  state: () => ({ patients: [] }),
  mutations: {
    ADD_PATIENT(state, patient) {
      state.patients.push(patient);
    },
  },
  actions: {
    checkIn({ commit, state }, name) {
      commit("ADD_PATIENT", { name, position: state.patients.length + 1 });
    },
  },
};

createApp(Clinic)
  .use(createStore({ state: () => ({ doctor: "Dr Okafor" }), modules: { waitingRoom } }))
  .mount("#app");
