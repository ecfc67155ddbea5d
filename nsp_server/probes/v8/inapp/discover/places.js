// Gives each offer its key. A key that NSP made up stays with the same data, across reloads too.
const { join, root, startsWith } = require("keys");
const { attempt } = require("reflect");
const settings = require("settings");

const MAX_CLAIMS = 1000;
// Names that any data could get.
const GENERIC = /^(?:items|state|store|input|shown|model|machine|collection)$/;

const overlap = (a, b) => startsWith(a, b) || startsWith(b, a);

function hash(text) {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (Math.imul(sum, 31) + text.charCodeAt(i)) | 0;
  return (sum >>> 0).toString(36);
}

// Another build of the app has other marks.
const build = () =>
  hash(
    settings.isPage ? (attempt(() => document.querySelector("script[src][type=module], script[src]").src) ?? "") : "",
  );

class Places {
  // By id: `{path, memory}`.
  byId = new Map();
  // The mark of the data that each key has stood for. The daemon keeps these for the page's next agent.
  claims = new Map(Object.entries(settings.claims));
  hasNewClaims = false;

  assign(offers) {
    const former = this.byId;
    this.byId = new Map();
    const taken = new Map();
    const inside = new Set();
    const place = (offer, path) => {
      this.byId.set(offer.id, { path, memory: former.get(offer.id)?.memory ?? new Map() });
      if (offer.isInside) inside.add(join(path));
      else taken.set(path[0], [...(taken.get(path[0]) ?? []), path]);
    };
    for (const offer of offers) if (former.has(offer.id)) place(offer, former.get(offer.id).path);
    const added = offers.filter(({ id }) => !former.has(id));
    const wishes = new Map();
    for (const { path } of added.length ? offers : []) wishes.set(`${path}`, wishes.has(`${path}`));
    const isContested = ({ path }) => wishes.get(`${path}`);
    const edition = added.length && build();
    for (const offer of added) {
      const path = [root(offer.path[0]), ...offer.path.slice(1)];
      // The name to number is the first that some other offer ends with, or else the last.
      const clash = offer.isInside ? undefined : taken.get(path[0])?.find((other) => startsWith(path, other));
      const at = (clash ?? path).length - 1;
      const stem = path[at];
      const text = !offer.isInside && attempt(offer.mark);
      const mark = text && `${hash(text)} ${hash(offer.variable ?? "")}`;
      const claim = () => `${edition} ${join(path)}`;
      const isFree = () =>
        offer.isInside
          ? !inside.has(join(path))
          : !taken.get(path[0])?.some((other) => overlap(other, path)) &&
            (!mark || this.fits(this.claims.get(claim()), mark));
      for (let n = 2; !isFree(); n++) path[at] = `${stem}${n}`;
      place(offer, path);
      if (
        mark &&
        !this.claims.has(claim()) &&
        this.claims.size < MAX_CLAIMS &&
        ((GENERIC.test(stem) && !offer.isNamed) || path[at] !== stem || isContested(offer))
      ) {
        this.claims.set(claim(), mark);
        this.hasNewClaims = true;
      }
    }
  }

  // A search may come to the same data by another variable, so that counts only between two that are otherwise alike.
  fits(claimed, mark) {
    if (claimed === undefined || claimed === mark) return true;
    const isAlike = (other) => other.split(" ")[0] === mark.split(" ")[0];
    return isAlike(claimed) && [...this.claims.values()].filter(isAlike).length === 1;
  }

  takeClaims() {
    const claims = this.hasNewClaims ? Object.fromEntries(this.claims) : undefined;
    this.hasNewClaims = false;
    return claims;
  }
}

module.exports = { Places };
