// A call is `arm`, `run` and a last walk. The daemon sends the three together, but as separate commands, because
// it must be able to stop a walk and must never stop the app's own function.
const { withCallback } = require("act/callbacks");
const { described, parametersOf } = require("act/functions");
const { Refusal, argumentsFor, outcomeOf, returned, threw } = require("act/invoke");
const proof = require("act/proof");
const { survivable } = require("act/survival");
const { wellFormed } = require("read/json");
const { attempt } = require("reflect");

const STALE = '{"stale":true}';

class Exchange {
  armed = null;
  hasBegun = false;
  // The latest call, until it ends.
  running = null;
  // A proven read that is ready for the daemon to run with side effects forbidden.
  read = null;
  // The inspector reports a promise that nothing holds from inside the collector, and there the report kills Node 22.
  unanswered = new Set();

  // `app` has `actionOf(name)`, `resolve(key)`, `holds(guard)` and `around(call)`.
  constructor(app) {
    this.app = app;
  }

  arm(request) {
    this.armed = request;
    this.running = null;
  }

  // The JSON of the answer, or a promise of it.
  run() {
    const request = this.armed;
    this.armed = null;
    // The app may have had a turn since the walk. And in a frozen tab, the caller may be long gone.
    if (!request || Date.now() > request.expires_at || !this.app.holds(request.guard)) return STALE;
    let action, call, names, values;
    try {
      action = this.app.actionOf(request.action);
      if (action && !described(action.like)) return STALE;
      names = action ? parametersOf(action).map((parameter) => parameter.name) : [];
      values = argumentsFor(names, request.arguments, this.app.resolve);
      call = attempt(() => action?.bind(values));
      call &&= withCallback(action, call, values, names.length);
    } catch (error) {
      const refusal = error instanceof Refusal ? error : new Refusal("invalid_request", "An argument does not fit.");
      return wellFormed(refusal.reply);
    }
    if (!call) {
      const cause = `The app has no function for \`${request.action}\` at present. Read its state and actions again.`;
      return new Refusal("action_not_available", cause).reply;
    }
    if (request.dry_run) return "{}";
    this.hasBegun = true;
    if (proof.isProven(action)) {
      this.read = { action, call, values };
      return '{"is_read":true}';
    }
    this.running = request;
    const onEnd = () => this.running === request && (this.running = null);
    const guarded = survivable(() => call(...values), action.name, values, names.length);
    const answer = (async () => wellFormed(await outcomeOf(this.app.around(guarded), action.settle, onEnd)))();
    const forget = () => this.unanswered.delete(answer);
    this.unanswered.add(answer);
    answer.then(forget, forget);
    return answer;
  }

  // Whether a call has begun since this was last asked.
  takeBegun() {
    const { hasBegun } = this;
    this.hasBegun = false;
    return hasBegun;
  }

  // It may write nothing, not even here.
  runRead() {
    const { call, values } = this.read;
    try {
      return [call(...values)];
    } catch (error) {
      return [undefined, { error }];
    }
  }

  finishRead([value, failure]) {
    this.read = null;
    return wellFormed(failure ? threw(failure.error) : returned(value));
  }

  revokeRead() {
    proof.revoke(this.read.action);
    this.read = null;
  }
}

module.exports = { Exchange };
