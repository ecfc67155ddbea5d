const links = new Map();

export const allLinks = () => [...links.values()];

export function shorten(target) {
  links.set(`link-${links.size}`, { target, visits: 0 });
}
