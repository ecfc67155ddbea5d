// The model that tests/targets/warehouse.py describes, for a page and for Node alike.
"use strict";

class Warehouse {
  name = "Central";
  open = true;
  ratio = 0.5;
  big = 9007199254740993n;
  revision = 0;
  calls = 0;
  token_count = 12;
  password = "hunter2-planted-secret";
  featured = null;
  items = [
    { sku: "A-1", quantity: 3 },
    { sku: "B-2", quantity: 0 },
  ];
  notes = [];
  rows = [];

  restock(sku, amount) {
    const item = this.items.find((each) => each.sku === sku);
    item.quantity += amount;
    this.calls += 1;
    return item.quantity;
  }

  echo(text) {
    return text;
  }

  fail() {
    throw new Error(`the door is locked: ${this.password}`);
  }

  hang() {
    return new Promise(() => {});
  }
}

globalThis.warehouse = new Warehouse();

// Under a symbol, as the tests' way in is no part of the app.
globalThis[Symbol.for("obey")] = (() => {
  let ticker;
  const orders = {
    bump() {
      warehouse.revision += 1;
    },
    calls: () => warehouse.calls,
    feature() {
      warehouse.featured = warehouse.items[0];
    },
    rows(length) {
      warehouse.rows = Array.from({ length }, (_, i) => ({
        id: i,
        sender: `user${i}@example.com`,
        subject: `Subject ${i}`,
        size: i,
        unread: true,
      }));
    },
    churn() {
      for (let i = 0; i < warehouse.rows.length; i += 20) warehouse.rows[i].size += 1;
    },
    tick(rate) {
      clearInterval(ticker);
      if (rate) ticker = setInterval(orders.bump, 1000 / rate);
    },
  };
  return (line) => {
    const [order, number] = line.split(" ");
    return String(orders[order](Number(number)) ?? "ok");
  };
})();
