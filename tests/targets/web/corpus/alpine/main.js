import Alpine from "alpinejs";

Alpine.data("register", () => ({
  pupils: [],
  markPresent(surname) {
    this.pupils.push({ surname, late: false });
  },
}));
Alpine.start();
