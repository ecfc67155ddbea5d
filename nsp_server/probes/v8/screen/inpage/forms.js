// Tells the daemon when the browser itself refuses to send a form. Its bubble is no part of the document.
const changes = require("changes");
const { tell } = require("daemon");
const { lineage } = require("dom");

let lastInput = null;
let hasTold = false;

function complain({ target: field }) {
  // While a handler runs, it is the page that is asking.
  if (!lastInput || lastInput.eventPhase || hasTold || !field.form || field.form.noValidate) return;
  hasTold = true;
  const name = changes.state.tree?.records.get(field)?.node?.[4] || field.name;
  tell("refused", `${name}: ${field.validationMessage}`);
}

// Whether the browser may refuse the form that this event would send. If so, that is listened for.
function mayBeRefused(event, element) {
  const form = lineage(element).find((each) => each.form)?.form;
  if (!(form instanceof HTMLFormElement) || form.noValidate || !form.matches(":invalid")) return false;
  [lastInput, hasTold] = [event, false];
  form.getRootNode().addEventListener("invalid", complain, { capture: true, signal: changes.signal });
  return true;
}

module.exports = { forget: () => (lastInput = null), mayBeRefused };
