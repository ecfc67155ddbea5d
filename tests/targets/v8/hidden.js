// Keeps its data where no global, listener, timer or export leads. For a page and for Node alike.
"use strict";

(() => {
  const pause = () => new Promise((resolve) => setTimeout(resolve, 20));

  // In a closure that only a pending promise holds.
  (() => {
    let tally = { rounds: 0 };
    const orchard = { trees: [{ variety: "Bramley", height: 4.5 }], note: "n".repeat(3000), pruned: false };
    function again() {
      tally = { rounds: tally.rounds + 1 };
      orchard.pruned = true;
      pause().then(again);
    }
    again();
  })();

  // In the frame of a function that never returns.
  async function survey() {
    const hives = { colonies: [{ queen: "Marked blue", frames: 11 }], visits: 0 };
    for (;;) {
      await pause();
      hives.visits += 1;
    }
  }
  survey();

  // Behind a weak map.
  (() => {
    const cellar = new WeakMap();
    const key = {};
    cellar.set(key, { barrels: [{ contents: "Dry cider", litres: 225 }] });
    const again = () => void (cellar.has(key) && pause().then(again));
    again();
  })();
})();
