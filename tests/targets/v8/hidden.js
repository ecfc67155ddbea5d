// Keeps its data where no global, listener or export leads. For a page and for Node alike.
"use strict";

(() => {
  const every = (ms, work) => setInterval(work, ms);

  // In a timer's closure.
  (() => {
    let tally = { rounds: 0 };
    const orchard = { trees: [{ variety: "Bramley", height: 4.5 }], note: "n".repeat(3000), pruned: false };
    every(20, () => {
      tally = { rounds: tally.rounds + 1 };
      orchard.pruned = tally.rounds > 0;
    });
  })();

  // In the frame of a function that never returns.
  async function survey() {
    const hives = { colonies: [{ queen: "Marked blue", frames: 11 }], visits: 0 };
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, 20));
      hives.visits += 1;
    }
  }
  survey();

  // Behind a weak map.
  (() => {
    const cellar = new WeakMap();
    const key = {};
    cellar.set(key, { barrels: [{ contents: "Dry cider", litres: 225 }] });
    every(1000, () => cellar.has(key));
  })();
})();
