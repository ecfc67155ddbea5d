// An app whose name, keys, values, actions and errors are HTML. `ROWS` sets how many rows of five values it has.

const HTML = '<img src="x" onerror="window.ran = true"><script>window.ran = true</script>';

globalThis.shop = {
  motto: HTML,
  [HTML]: { "</div>\"'.[0]": "<b>bold</b>" },
  big: 9007199254740993n,
  sold: 0,
  last: null,
  rows: Array.from({ length: Number(process.env.ROWS) }, (_, id) => ({
    id,
    sku: `S-${id}`,
    price: id % 97,
    open: true,
    note: "",
  })),
  sell(amount, rush, size, tags) {
    this.sold += amount;
    this.last = { rush, size, tags };
    return HTML;
  },
  burn() {
    this.rows = this.rows.slice(0, 2);
  },
  fail() {
    throw new Error(HTML);
  },
};
process.stdin.resume();
