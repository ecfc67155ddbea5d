import { List, Map as ImmutableMap, Record } from "immutable";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const Stop = Record({ city: "", nights: 1 });

function Itinerary({ trip, onAddStop }) {
  return (
    <form action={(form) => onAddStop(form.get("city"))}>
      <h1>{trip.get("traveller")}</h1>
      <input name="city" />
      {trip.get("stops").map((stop) => (
        <p key={stop.city}>
          {stop.city}, {stop.nights} night
        </p>
      ))}
    </form>
  );
}

function Planner() {
  const [trip, setTrip] = useState(ImmutableMap({ traveller: "Noor", stops: List() }));
  const addStop = (city) => setTrip(trip.update("stops", (stops) => stops.push(Stop({ city }))));
  return <Itinerary trip={trip} onAddStop={addStop} />;
}

createRoot(document.getElementById("app")).render(<Planner />);
