// A value that is redacted, in whole or in part. It is known to be set, and beyond that only by what still shows.
/* global notes */
/* exported REDACTED, Secret, secretOf, shown */

// How every stand-in begins.
const REDACTED = "[redacted";
const STAND_IN = /\[redacted[^\]]*\]?/;

class Secret {
  // With `isPart`, the text is a stretch of a longer one, as that of a screen whose list is not all there.
  constructor(text, key, isPart) {
    this.text = text;
    this.key = key;
    this.isPart = isPart;
    // The stretches around what is hidden.
    this.parts = isPart ? ["", ...text.split(STAND_IN), ""] : text.split(STAND_IN);
  }

  doubt() {
    notes.cannotTell(`\`${this.key}\` ${this.isPart ? "was read only in part" : "is redacted"}`);
  }

  // It returns only if the two are sure to differ.
  compare(other) {
    if (other === null || other === undefined || other === "") return;
    const [first, last] = [this.parts[0], this.parts.at(-1)];
    if (typeof other !== "string" || (other.startsWith(first) && other.endsWith(last))) this.doubt();
  }

  method(name) {
    const [first, last] = [this.parts[0], this.parts.at(-1)];
    const answer = {
      __proto__: null,
      includes: (text) => this.parts.some((part) => part.includes(text)) || this.doubt(),
      startsWith: (text) => first.startsWith(text) || (text.startsWith(first) && this.doubt()),
      endsWith: (text) => last.endsWith(text) || (text.endsWith(last) && this.doubt()),
    }[name];
    if (!answer) this.doubt();
    return (text, ...rest) => (typeof text === "string" && !rest.length ? answer(text) : this.doubt());
  }
}

// `$shown`: the text as its reader sees it, for a condition that asks nothing of the hidden parts.
function shown(text) {
  const secret = typeof text === "object" ? notes.behind.get(text) : undefined;
  return secret instanceof Secret && !secret.isPart ? secret.parts.join("…") : text;
}
Object.freeze(shown.prototype);
Object.freeze(shown);

const SECRET_TRAPS = Object.fromEntries(
  ["has", "ownKeys", "getOwnPropertyDescriptor", "getPrototypeOf", "set", "defineProperty", "deleteProperty"].map(
    (trap) => [trap, (secret) => secret.doubt()],
  ),
);
SECRET_TRAPS.get = (secret, name) => secret.method(name);

// An object, so it is truthy, and every use of it that could tell more is noticed.
function secretOf(node, tree, key) {
  let proxy = tree.places.get(key);
  if (proxy === undefined) {
    const secret = new Secret(node.value, key, node.cut !== null);
    tree.places.set(key, (proxy = new Proxy(secret, SECRET_TRAPS)));
    notes.behind.set(proxy, secret);
    notes.hasMetSecret = true;
  }
  return proxy;
}
