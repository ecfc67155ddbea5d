// The mirror of an app's state. Expressions never touch it, only views of it.
/* exported newNode, patched, untag */

function newNode(owner) {
  return { owner, value: undefined, children: null, list: false, cut: null };
}

function untag(value) {
  if (!Array.isArray(value)) return value;
  const [tag, content] = value;
  if (tag === "bigint") return BigInt(content);
  if (tag === "number") return Number(content);
  if (tag === "list") return content.map(untag);
  return Object.fromEntries(content.map(([name, item]) => [name, untag(item)]));
}

// Nodes of another owner are copied on the way down, so a patched tree shares all the rest with its original.
function owned(node, owner) {
  return node.owner === owner ? node : { ...node, owner, children: node.children && new Map(node.children) };
}

function patched(original, steps, owner) {
  if (steps.length === 0) return original;
  const root = owned(original, owner);
  for (const [operation, path, argument] of steps) {
    const adding = operation === "set" || operation === "cut";
    const trail = descend(root, path, owner, adding);
    if (trail === null) continue;
    const node = trail[path.length];
    if (operation === "set") node.value = untag(argument);
    else if (operation === "cut") node.cut = { kind: argument[0], size: argument[1] };
    if (operation === "clear" || operation === "remove") node.value = undefined;
    if (operation === "clear" || operation === "uncut") node.cut = null;
    if (operation === "clear") node.children = null;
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
    if (child !== found) (node.children ??= new Map()).set(name, child);
    if (adding) node.list = typeof step === "number";
    trail.push((node = child));
  }
  return trail;
}

function prune(trail, path) {
  for (let depth = path.length; depth > 0; depth--) {
    const node = trail[depth];
    if (node.children?.size === 0) node.children = null;
    if (node.children !== null || node.value !== undefined || node.cut !== null) return;
    trail[depth - 1].children.delete(`${path[depth - 1]}`);
  }
}
