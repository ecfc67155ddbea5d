// The mirror of an app's state. Expressions never touch it, only views of it.
/* exported Table, Names, newNode, nodeOf, patched, stepsOf, untag */

// Expressions get other classes by the usual names.
const [Table, Names] = [Map, Set];

const STEP = /^([A-Za-z_$][\w$]*)|\.([A-Za-z_$][\w$]*)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]/g;
const stepsOf = (key) => [...key.matchAll(STEP)].map((step) => step[1] ?? step[2] ?? step[3] ?? JSON.parse(step[4]));

// `isFetched` is for the top of what was fetched for one question.
function newNode(owner) {
  return { owner, value: undefined, children: null, list: false, cut: null, mark: null, isFetched: false };
}

function untag(value) {
  if (!Array.isArray(value)) return value;
  const [tag, content] = value;
  return tag === "bigint" ? BigInt(content) : tag === "number" ? Number(content) : tag === "list" ? [] : {};
}

// The tree of a nested, tagged value.
function nodeOf(value, owner) {
  const node = newNode(owner);
  const [tag, content] = Array.isArray(value) ? value : [];
  node.list = tag === "list";
  if (!((node.list || tag === "map") && content.length)) node.value = untag(value);
  else {
    const entries = node.list ? content.map((item, i) => [`${i}`, item]) : content;
    node.children = new Table(entries.map(([name, item]) => [name, nodeOf(item, owner)]));
  }
  return node;
}

// Nodes of another owner are copied on the way down, so a patched tree shares all the rest with its original.
function owned(node, owner) {
  return node.owner === owner ? node : { ...node, owner, children: node.children && new Table(node.children) };
}

function markOf({ kind, same, names, unread, equals, lookup }) {
  // A lone surrogate survives in a key, and not in a list of names.
  const isExact = (list) => !list.some((name) => name.includes("\ufffd"));
  const others = unread ?? [];
  return {
    kind,
    same,
    equals,
    lookup,
    names: names && isExact(names) ? new Names(names) : null,
    unread: new Names(isExact(others) ? others : ["*"]),
  };
}

function patched(original, steps, owner) {
  if (steps.length === 0) return original;
  const root = owned(original, owner);
  let mark = null;
  for (const [operation, path, argument] of steps) {
    // It stands before the keys that have it.
    if (operation === "with") {
      mark = markOf(argument);
      continue;
    }
    const adding = operation !== "remove" && operation !== "uncut" && operation !== "unmark";
    const trail = descend(root, path, owner, adding);
    if (trail === null) continue;
    const node = trail[path.length];
    if (operation === "set") node.value = untag(argument);
    else if (operation === "mark") node.mark = mark;
    else if (operation === "cut") node.cut = { kind: argument[0], size: argument[1] };
    else if (operation === "fetched") Object.assign(node, newNode(owner), { isFetched: true });
    else if (operation === "remove") node.value = undefined;
    else if (operation === "uncut") node.cut = null;
    else node.mark = null;
    if (!adding) prune(trail, path);
  }
  return root;
}

function descend(root, path, owner, adding) {
  const trail = [root];
  let node = root;
  for (const step of path) {
    const name = `${step}`;
    const found = node.children?.get(name);
    if (found === undefined && !adding) return null;
    const child = found === undefined ? newNode(owner) : owned(found, owner);
    if (child !== found) (node.children ??= new Table()).set(name, child);
    if (adding) node.list = typeof step === "number";
    trail.push((node = child));
  }
  return trail;
}

function prune(trail, path) {
  for (let depth = path.length; depth > 0; depth--) {
    const node = trail[depth];
    if (node.children?.size === 0) node.children = null;
    if (node.children !== null || node.value !== undefined || node.cut !== null || node.mark !== null) return;
    trail[depth - 1].children.delete(`${path[depth - 1]}`);
  }
}
