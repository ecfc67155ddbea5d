import { createRoot } from "react-dom/client";
import { create } from "zustand";

const useGarden = create((set) => ({
  plants: [],
  season: "spring",
  sow: (species) => set(({ plants }) => ({ plants: [...plants, { species, watered: false }] })),
  waterAll: () => set(({ plants }) => ({ plants: plants.map((plant) => ({ ...plant, watered: true })) })),
}));

function Garden() {
  const plants = useGarden((garden) => garden.plants);
  return (
    <form action={(form) => useGarden.getState().sow(form.get("species"))}>
      <input name="species" />
      {plants.map((plant) => (
        <p key={plant.species}>
          {plant.species} is {plant.watered ? "wet" : "dry"}
        </p>
      ))}
    </form>
  );
}

createRoot(document.getElementById("app")).render(<Garden />);
