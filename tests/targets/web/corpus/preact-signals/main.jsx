/** @jsxImportSource preact */
import { computed, signal } from "@preact/signals";
import { render } from "preact";

const chores = signal([]);
const draft = signal("");
const left = computed(() => chores.value.filter((chore) => !chore.done).length);

function assign(event) {
  event.preventDefault();
  chores.value = [...chores.value, { chore: draft.value, done: false }];
  draft.value = "";
}

const Chores = () => (
  <form onSubmit={assign}>
    <input placeholder="New chore" value={draft.value} onInput={(event) => (draft.value = event.target.value)} />
    {chores.value.map(({ chore }) => (
      <p>{chore}</p>
    ))}
    <small>{left} left</small>
  </form>
);

render(<Chores />, document.getElementById("app"));
