// The model that tests/targets/warehouse.py describes, for a page and for Node alike.
"use strict";

class Row {
  constructor(id) {
    Object.assign(this, { id, sender: `user${id}@example.com`, subject: `Subject ${id}`, size: id, unread: true });
  }

  resize(size) {
    this.size = size;
  }
}

class Caseless extends Set {
  has(name) {
    return [...this].some((each) => each.toLowerCase() === name.toLowerCase());
  }
}

class Queue extends Map {
  paused = true;
}

class Annex {
  name = "Annex";
  tags = new Set(["new"]);
  seen = new Set();
  prices = new Map([[7, 2.5]]);
  labels = new Map();
  shelf = [new Row(0), new Row(1)];
  picked = this.shelf[1];
  door = { room: this };
  kinds = {
    balance: 20n * 10n ** 18n,
    price: 100n * 10n ** 18n,
    sent: new Date("2030-01-01T00:00:00Z"),
    seen: new Date("2030-01-01T00:00:00.5Z"),
    banned: new Caseless(["Mallory"]),
    queue: new Queue([["a", 1]]),
  };

  get hasErrors() {
    return this.tags.size > 0;
  }

  makeRow(id) {
    return new Row(id);
  }

  shelve(row) {
    this.shelf.push(row);
  }

  dashes(count) {
    return "-".repeat(count);
  }
}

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
  annex = null;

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
    annex() {
      warehouse.annex = new Annex();
    },
    label: (_, hex) => void warehouse.annex.labels.set(decodeURIComponent(hex.slice(1).replace(/../g, "%$&")), 1),
    calls: () => warehouse.calls,
    feature() {
      warehouse.featured = warehouse.items[0];
    },
    rows(length) {
      warehouse.rows = Array.from({ length }, (_, i) => new Row(i));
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
    return String(orders[order](Number(number), number) ?? "ok");
  };
})();
