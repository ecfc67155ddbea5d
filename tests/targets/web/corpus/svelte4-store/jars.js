import { writable } from "svelte/store";

const { subscribe, update } = writable([]);

export const jars = {
  subscribe,
  shelve: (contents) => update((all) => [...all, { contents, grams: 500 }]),
};
