import { useState } from "react";
import { createRoot } from "react-dom/client";

function GuestForm({ onInvite }) {
  const [draft, setDraft] = useState("");
  function submit(event) {
    event.preventDefault();
    onInvite(draft);
    setDraft("");
  }
  return (
    <form onSubmit={submit}>
      <input value={draft} onChange={(event) => setDraft(event.target.value)} />
    </form>
  );
}

function GuestList({ guests, onConfirm }) {
  return guests.map((guest) => (
    <p key={guest.id} onClick={() => onConfirm(guest.id)}>
      {guest.name} {guest.confirmed ? "is coming" : "has not answered"}
    </p>
  ));
}

function Party() {
  const [guests, setGuests] = useState([]);
  const invite = (name) => setGuests([...guests, { id: guests.length + 1, name, confirmed: false }]);
  const confirm = (id) => setGuests(guests.map((guest) => (guest.id === id ? { ...guest, confirmed: true } : guest)));
  return (
    <main>
      <GuestForm onInvite={invite} />
      <GuestList guests={guests} onConfirm={confirm} />
    </main>
  );
}

createRoot(document.getElementById("app")).render(<Party />);
