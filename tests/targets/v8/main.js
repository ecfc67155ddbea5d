"use strict";

require("./warehouse.js");

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(globalThis[Symbol.for("obey")](line)))
  .on("close", () => process.exit(0));
console.log("ready");
