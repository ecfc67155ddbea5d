import { useState } from "react";
import { createRoot } from "react-dom/client";

const ROW_HEIGHT = 24;
const VISIBLE = 20;

const backlog = () =>
  Array.from({ length: 10_000 }, (_, n) => ({ number: n, recipient: `Customer ${n}`, weight: (n % 40) + 1 }));

function Viewport({ parcels, onRegister }) {
  const [first, setFirst] = useState(0);
  return (
    <form action={(form) => onRegister(form.get("recipient"))}>
      <input name="recipient" />
      <div
        style={{ height: VISIBLE * ROW_HEIGHT, overflow: "auto" }}
        onScroll={(event) => setFirst(Math.floor(event.target.scrollTop / ROW_HEIGHT))}
      >
        <div style={{ height: parcels.length * ROW_HEIGHT, position: "relative" }}>
          {parcels.slice(first, first + VISIBLE).map((parcel, n) => (
            <div key={parcel.number} style={{ position: "absolute", top: (first + n) * ROW_HEIGHT }}>
              {parcel.recipient}, {parcel.weight} kg
            </div>
          ))}
        </div>
      </div>
    </form>
  );
}

function Depot() {
  const [parcels, setParcels] = useState(backlog);
  const register = (recipient) => setParcels([{ number: parcels.length, recipient, weight: 1 }, ...parcels]);
  return <Viewport parcels={parcels} onRegister={register} />;
}

createRoot(document.getElementById("app")).render(<Depot />);
