// Keeps a mirror of an app's model or screen current, and knows when it is not.

import { call, watch } from "./api.js";
import { pause } from "./dom.js";
import { Mirror } from "./mirror.js";

const PULSE_MS = 1000;
const PULSE_TIMEOUT_MS = 2500;
const RETRY_MS = 1000;
const PASSING = ["unavailable", "unauthorized", "execution_timeout", "rate_limited"];

export class Feed {
  mirror = new Mirror();
  // "attaching", "live", "stale", "reconnecting" or "ended".
  status = "attaching";
  // Why it is not live.
  error = null;
  // When the mirror was last known to be right.
  confirmedAt = 0;
  #appId;
  #prefix;
  #onChange;
  #following = new AbortController();

  constructor(appId, prefix, onChange) {
    this.#appId = appId;
    this.#prefix = prefix;
    this.#onChange = onChange;
  }

  stop() {
    this.#following.abort();
    this.status = "attaching";
    this.error = null;
  }

  async start() {
    this.stop();
    const { signal } = (this.#following = new AbortController());
    while (!signal.aborted) {
      const round = new AbortController();
      try {
        await this.#follow(AbortSignal.any([signal, round.signal]));
      } catch (error) {
        round.abort();
        if (signal.aborted) return;
        if (!PASSING.includes(error.code)) return this.#become("ended", error);
        this.#become("reconnecting", error);
        await pause(RETRY_MS);
      }
      round.abort();
    }
  }

  // Returns when a change is too large for a message, and the state must be read again.
  async #follow(signal) {
    const query = { app_id: this.#appId, prefix: this.#prefix };
    const { objects, cursor, ...facets } = await call("/state", { query, signal });
    signal.throwIfAborted();
    this.mirror.replace(objects, facets);
    this.#become("live", null, facets);
    this.#takePulse(signal);
    for await (const change of watch({ ...query, cursor, state: false }, signal)) {
      if (!change.complete) return;
      if (change.reason) this.mirror.replace(change.values, change.facets);
      else this.mirror.apply(change.values, change.removed_keys, change.facets);
      this.#become("live", null, change.facets);
    }
  }

  async #takePulse(signal) {
    // No key has this prefix, so the answer is small.
    const query = { app_id: this.#appId, prefix: `${this.#prefix || "_"}.$pulse` };
    for (await pause(PULSE_MS); !signal.aborted; await pause(PULSE_MS)) {
      const error = await call("pulse", { query, signal, timeoutMs: PULSE_TIMEOUT_MS }).then(
        () => null,
        (refusal) => refusal,
      );
      if (!signal.aborted) this.#become(error ? "stale" : "live", error);
    }
  }

  #become(status, error, facets = {}) {
    Object.assign(this, { status, error });
    if (status === "live") this.confirmedAt = performance.now();
    this.#onChange(facets);
  }
}
