// The rows that a search, or "Changed only", leaves in the tree.

// A record with more fields than this is a table, and shows only those that match.
const MAX_RECORD_FIELDS = 60;

export class Matches {
  rows = [];
  openRows = new Set();
  found = new Set();
  // The records that are shown whole, because one of their values matches.
  records = new Set();

  // `flipped` has the keys that the user has opened or closed among these results.
  constructor(root, query, onlyChanged, flipped) {
    Object.assign(this, { query, onlyChanged, flipped });
    this.#add(root);
  }

  #isMatch(node) {
    return !(this.onlyChanged && (node.size || !node.changedAt)) && node.text.includes(this.query);
  }

  // A list's item with such a value anywhere inside, or a map that has one as a field.
  #isRecord(node) {
    if (!node.parent || node.size > MAX_RECORD_FIELDS || (node.isList && !node.parent.isList)) return false;
    return node.children.some((child) => this.#hasValue(child, node.parent.isList));
  }

  #hasValue(node, isDeep) {
    if (node.size) return isDeep && node.children.some((child) => this.#hasValue(child, true));
    return this.#isMatch(node) && !node.key.toLowerCase().includes(this.query);
  }

  // Adds the matches and the way to each, and says whether there were any. A matching list or map stands for its contents.
  #add(parent) {
    const before = this.found.size;
    const isWhole = this.#isRecord(parent);
    if (isWhole) this.records.add(parent);
    for (const node of parent.children) {
      if (this.onlyChanged && !node.changedAt && !isWhole) continue;
      const length = this.rows.push(node);
      const isMatch = this.#isMatch(node);
      if (isMatch) this.found.add(node);
      if (!isMatch && node.size && this.#add(node)) {
        if (this.flipped.has(node.key)) this.rows.length = length;
        else this.openRows.add(node);
      } else if (isMatch || isWhole) this.#addOpened(node);
      else this.rows.pop();
    }
    return this.found.size > before;
  }

  #addOpened(parent) {
    if (!parent.size || !this.flipped.has(parent.key)) return;
    this.openRows.add(parent);
    for (const node of parent.children) {
      this.rows.push(node);
      this.#addOpened(node);
    }
  }
}
