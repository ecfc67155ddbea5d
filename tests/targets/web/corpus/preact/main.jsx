/** @jsxImportSource preact */
import { render } from "preact";
import { useState } from "preact/hooks";

function Logbook({ sightings, onSpot }) {
  function submit(event) {
    event.preventDefault();
    onSpot(event.target.elements.bird.value);
    event.target.reset();
  }
  return (
    <form onSubmit={submit}>
      <input name="bird" />
      {sightings.map((sighting) => (
        <p key={sighting.bird}>
          {sighting.count} {sighting.bird}
        </p>
      ))}
    </form>
  );
}

function Hide() {
  const [sightings, setSightings] = useState([]);
  return <Logbook sightings={sightings} onSpot={(bird) => setSightings([...sightings, { bird, count: 1 }])} />;
}

render(<Hide />, document.getElementById("app"));
