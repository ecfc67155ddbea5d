// Builds elements. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

// Shows one element for each item. Those whose `identify` is unchanged are left alone, with their focus and input.
export function reconcile(parent, items, identify, build) {
  const existing = new Map([...parent.children].map((child) => [child.identity, child]));
  const wanted = items.map((item) => {
    const identity = identify(item);
    return existing.get(identity) ?? Object.assign(build(item), { identity });
  });
  const kept = new Set(wanted);
  for (const child of existing.values()) if (!kept.has(child)) child.remove();
  wanted.forEach((child, index) => {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  });
}

// Many calls before the next frame come to one.
export function oncePerFrame(work) {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      work();
    });
  };
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
