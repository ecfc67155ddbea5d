// In Node the inspector also answers from inside, and at once. So closures and private fields are fetched with no
// trip to the daemon, and with no turn for the app between that and a call.
const { attempt } = require("reflect");
const { handle, isNode } = require("settings");

const MAX_FIELDS = 200;
const INTERNALS = ["[[Scopes]]", "[[TargetFunction]]", "[[BoundThis]]", "[[BoundArgs]]"];

let Session = isNode && attempt(() => require("find/frameworks/node").appRequire()("node:inspector").Session);

const argumentOf = ({ objectId, unserializableValue, value }) =>
  objectId ? { objectId } : unserializableValue ? { unserializableValue } : { value };

function fetchThrough(session) {
  function send(method, params) {
    /** @type {any} */
    let reply;
    session.post(method, params, (_, result) => (reply = result));
    if (!reply || reply.exceptionDetails) throw new Error(method);
    return reply;
  }
  const evaluate = (member) => send("Runtime.evaluate", { expression: `${handle}.agent.deref().${member}` }).result;
  const propertiesOf = ({ objectId }, nonIndexedPropertiesOnly) =>
    send("Runtime.getProperties", { objectId, ownProperties: true, nonIndexedPropertiesOnly });
  const watched = evaluate("inspector.watched()");
  const items = propertiesOf(watched, false).result.filter(({ enumerable }) => enumerable);
  const found = items.map((item) => {
    const { internalProperties = [], privateProperties = [] } = propertiesOf(item.value, true);
    const fields = privateProperties.slice(0, MAX_FIELDS).filter(({ value }) => value);
    return [...internalProperties.filter(({ name }) => INTERNALS.includes(name)), ...fields];
  });
  const layouts = found.map((properties) => properties.map(({ name }) => name));
  send("Runtime.callFunctionOn", {
    objectId: evaluate("inspector").objectId,
    functionDeclaration: "function (...values) { this.learn(...values) }",
    arguments: [argumentOf(watched), { value: layouts }, ...found.flat().map(({ value }) => argumentOf(value))],
  });
}

// Says whether it could. After a failure it is left to the daemon.
function fetchWatched() {
  let session;
  try {
    session = new Session();
    session.connect();
    fetchThrough(session);
    return true;
  } catch {
    Session = false;
    return false;
  } finally {
    session?.disconnect();
  }
}

module.exports = { fetchWatched, isAvailable: () => Boolean(Session) };
