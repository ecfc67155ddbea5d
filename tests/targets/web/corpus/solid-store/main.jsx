import { For } from "solid-js";
import { createStore } from "solid-js/store";
import { render } from "solid-js/web";

const [cellar, setCellar] = createStore({ bottles: [], sortedBy: "vintage" });

function layDown(producer) {
  setCellar("bottles", cellar.bottles.length, { producer, vintage: 2020, opened: false });
}

function Cellar() {
  const keyDown = ({ key, currentTarget }) => {
    if (key !== "Enter") return;
    layDown(currentTarget.value);
    currentTarget.value = "";
  };
  return (
    <>
      <input onKeyDown={keyDown} />
      <For each={cellar.bottles}>
        {(bottle, index) => <p onClick={() => setCellar("bottles", index(), "opened", true)}>{bottle.producer}</p>}
      </For>
    </>
  );
}

render(Cellar, document.getElementById("app"));
