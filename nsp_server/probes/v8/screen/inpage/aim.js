// Finds the point at which input reaches an element, or what prevents that.
const changes = require("changes");
const { CONTROL, isDisabled } = require("describe");
const { elementAt, isWithin, lineage } = require("dom");
const { labelsOf } = require("names");
const page = require("page");
const { nextFrame } = require("settle");
const { isSame } = require("records");

const MIN_SIZE = 4;
// An element that a script has moved this lately may still be on its way.
const LATELY_MS = 100;
// For this long after its load, a page may still be giving its controls their handlers.
const YOUNG_MS = 4000;
const SPOTS = [0.5, 0.15, 0.85, 0.03, 0.97].flatMap((y) => [0.5, 0.15, 0.85, 0.03, 0.97].map((x) => [x, y]));
// A bar that sticks to one edge leaves the others free.
const ALIGNMENTS = ["center", "end", "start"];

// Thrown to say why no input can be sent now. With `pointAt`, moving the pointer there may help.
class Blocked {
  constructor(reason, by = null, pointAt = undefined) {
    this.reason = reason;
    this.by = by ? nodeAround(by) : 0;
    this.pointAt = pointAt;
  }
}

const liveRecord = (element) => {
  const record = changes.state.tree.records.get(element);
  return record?.node ? record : undefined;
};
const nodeAround = (element) =>
  lineage(element)
    .map(liveRecord)
    .find((record) => record?.sent)?.id ?? 0;
const controlAround = (element) => lineage(element).find((each) => liveRecord(each)?.node[3] & CONTROL);

// The target's record, if it and its witnesses are as the daemon last saw them.
function check({ node, witnesses }) {
  const { live } = changes.refresh(false);
  for (const id of [node, ...witnesses]) {
    // A witness may be in another frame.
    if (id !== node && Math.floor(id / 2 ** 32) !== Math.floor(node / 2 ** 32)) continue;
    if (id % 2 ** 32 === 1) continue;
    const { node: now, sent } = live.get(id) ?? {};
    const matters = witnesses.includes(id);
    if (!now || !sent || (matters && (now[4] !== sent[4] || !isSame(now[1], sent[1])))) throw new Blocked("changed");
  }
  return live.get(node) ?? changes.state.tree.top;
}

const isSizable = ({ width, height }) => width >= MIN_SIZE && height >= MIN_SIZE;
const isOnPage = (box) => box.right + scrollX > 0 || document.dir === "rtl";

// A code editor takes its keys through an element that shows nothing, and draws the text beside it.
const isInputOnly = (element) =>
  element.editContext ? !element.firstChild : element.localName === "textarea" && Boolean(liveRecord(element)?.isFaint);

// What a person would press: for a field that is drawn by its label or its wrapper, that.
function surfaceOf(element) {
  const fits = (each) => [...each.getClientRects()].some((box) => isSizable(box) && isOnPage(box));
  if (fits(element) && !isInputOnly(element)) return element;
  const inner = [...labelsOf(element), ...element.querySelectorAll("*")].find(fits);
  const isField = element.matches("input, textarea, select, [role=textbox]");
  return inner ?? (isField ? lineage(element).slice(1, 5).find(fits) : undefined) ?? element;
}

// Whether input that lands on `hit` is input to the element.
function reaches(hit, element, surface) {
  if (!hit) return false;
  const around = lineage(hit);
  if (around.includes(element)) return true;
  const control = controlAround(hit);
  const isOthers = control && !isWithin(element, control) && !labelsOf(element).includes(control);
  // An editor that draws its own text has handlers on that, which are not another control's.
  const isItsText = isOthers && isInputOnly(element) && around.includes(surface) && !liveRecord(control).role;
  if (isOthers && !isItsText) return false;
  if (around.includes(surface) || labelsOf(element).some((label) => around.includes(label))) return true;
  // Text that ignores the pointer leaves it to its button.
  if (control && control === controlAround(element) && control !== element) return true;
  // A field's wrapper draws its placeholder or its box over it.
  if (!element.matches("input, textarea, select, [role=textbox]")) return false;
  const { height } = surface.getBoundingClientRect();
  const wraps = (each) => each !== document.body && each.getBoundingClientRect().height <= height + 40;
  return (
    lineage(element)
      .slice(1, 4)
      .some((each) => around.includes(each) && wraps(each)) && !around.some(isSheet(element))
  );
}
const isSheet = (element) => (each) => !isWithin(element, each) && getComputedStyle(each).position === "fixed";

function* pointsOn(surface, at) {
  if (at) {
    const { x, y } = surface.getBoundingClientRect();
    yield [x + at[0], y + at[1]];
    return;
  }
  for (const box of [...surface.getClientRects()].slice(0, 4)) yield* pointsIn(box);
}

// In the part of a box that is in view, the middle first.
function* pointsIn(box) {
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
  if (width > 0 && height > 0) for (const [x, y] of SPOTS) yield [left + width * x, top + height * y];
}

// Returns { point, hit }, or { cover }. A control inside the element is pressed only if it is all that there is.
function search(element, surface, at) {
  const own = controlAround(element);
  let cover, inner;
  for (const point of pointsOn(surface, at)) {
    const hit = elementAt(...point);
    if (!reaches(hit, element, surface)) cover ??= hit && { cover: hit, over: point };
    else if (at || !isWithin(hit, element) || controlAround(hit) === own) return { point, hit };
    else inner ??= { point, hit };
  }
  const controls =
    inner && own === element && lineage(inner.hit).filter((each) => each !== element && isWithin(each, element));
  const isWrapper =
    inner &&
    (!controls ||
      inner.hit.textContent.trim() === element.textContent.trim() ||
      !controls.some((each) => each.matches("button, input")));
  return isWrapper ? inner : inner ? { cover: inner.hit } : (cover ?? {});
}

function mayBeMoving(element) {
  const around = lineage(element);
  const lately = performance.now() - LATELY_MS;
  if (changes.state.startedAt > lately || around.some((each) => changes.movedAt.get(each) > lately)) return true;
  return around.some((each) => each.getAnimations().some(({ playState }) => playState === "running"));
}

async function checkStill(surface) {
  await nextFrame();
  const before = surface.getBoundingClientRect();
  await nextFrame();
  const after = surface.getBoundingClientRect();
  // One that pulses for ever stays where it is.
  const isEndless = (animation) => animation.effect.getComputedTiming().endTime === Infinity;
  const slack = lineage(surface).some((each) => each.getAnimations().some(isEndless)) ? 2 : 0.1;
  if (["x", "y", "width", "height"].some((side) => Math.abs(before[side] - after[side]) > slack))
    throw new Blocked("moving");
}

function scrollTo(surface, block, at) {
  surface.scrollIntoView({ block, inline: block === "center" ? "nearest" : "center", behavior: "instant" });
  if (!at) return;
  const [[x, y]] = pointsOn(surface, at);
  const beyond = (place, size) => (place < 0 || place >= size ? place - size / 2 : 0);
  scrollBy({ left: beyond(x, innerWidth), top: beyond(y, innerHeight), behavior: "instant" });
}

// Returns { point, surface }, after any scrolling that it takes.
async function locate(element, { at = null, mayScroll = true } = {}) {
  const surface = surfaceOf(element);
  if (!surface.getClientRects().length) throw new Blocked("hidden");
  if (mayBeMoving(surface)) await checkStill(surface);
  let found = search(element, surface, at);
  for (const block of mayScroll ? ALIGNMENTS : []) {
    if (found.point) break;
    const before = surface.getBoundingClientRect();
    scrollTo(surface, block, at);
    const after = surface.getBoundingClientRect();
    // The page may answer a scroll, as a virtual list or a shrinking header does.
    if (before.x !== after.x || before.y !== after.y) await checkStill(surface);
    found = search(element, surface, at);
  }
  if (found.point) return { point: found.point, surface };
  if (!found.cover) throw new Blocked("hidden");
  // A control may take the pointer only once that is over its row, and a tooltip goes when the pointer does.
  if (isWithin(element, found.cover)) throw new Blocked("hidden", null, found.over);
  const isHeldOpen = found.cover.matches(":hover") || found.cover.closest("[role=tooltip]");
  throw new Blocked("covered", found.cover, isHeldOpen ? [0, 0] : undefined);
}

// A page that was rendered on its server looks ready before its scripts have run. Input would be lost.
function checkAlive(element, areScriptsLoading) {
  const loadedAt = performance.getEntriesByType("navigation")[0]?.toJSON().domContentLoadedEventEnd;
  if (performance.now() - (loadedAt || 0) > YOUNG_MS || !document.scripts.length) return;
  if (document.readyState === "loading") throw new Blocked("loading");
  if (element.closest("a[href], summary")) return;
  const button = element.closest("button, [role=button]");
  const isSubmit = button?.form && button.type !== "button";
  const needsScript = button && !isSubmit && !button.popoverTargetElement && !button.commandForElement;
  if (needsScript && areScriptsLoading) throw new Blocked("loading");
  if (page.ask("isHeard", element) !== "false") return;
  if (needsScript || areScriptsLoading || document.readyState !== "complete") throw new Blocked("loading");
}

function checkEnabled(record) {
  const control = record.field ?? controlAround(record.element) ?? record.element;
  if (isDisabled(control.control ?? control)) throw new Blocked("disabled");
}

// Where a point of a frame's document is in this one.
async function throughFrame(frame, [x, y], mayScroll) {
  if (mayBeMoving(frame)) await checkStill(frame);
  const style = getComputedStyle(frame);
  const scale = frame.getBoundingClientRect().width / frame.offsetWidth;
  const at = [frame.clientLeft + parseFloat(style.paddingLeft) + x, frame.clientTop + parseFloat(style.paddingTop) + y];
  return (await locate(frame, { at: at.map((each) => each * scale), mayScroll })).point;
}

// Returns { point, screenful }. The wheel moves what is under the pointer, and the page only if that cannot move.
function largestScroller([x, y]) {
  const canMove = (element) => {
    const { overflowX, overflowY } = getComputedStyle(element);
    const [overflow, room] = y
      ? [overflowY, element.scrollHeight - element.clientHeight]
      : [overflowX, element.scrollWidth - element.clientWidth];
    return (
      room > 1 &&
      (element === document.scrollingElement
        ? overflow !== "hidden"
        : /auto|scroll/.test(overflow) && element !== document.body)
    );
  };
  let best = { point: [innerWidth / 2, innerHeight / 2], screenful: innerHeight, area: 0 };
  for (const point of x || y ? pointsIn({ left: 0, top: 0, right: innerWidth, bottom: innerHeight }) : []) {
    const hit = elementAt(...point);
    const scroller = hit?.localName === "iframe" ? undefined : lineage(hit).find(canMove);
    const area = scroller ? scroller.clientWidth * scroller.clientHeight : 0;
    if (area > best.area) best = { point, screenful: Math.min(scroller.clientHeight, innerHeight), area };
  }
  return best;
}

module.exports = {
  isInputOnly,
  largestScroller,
  Blocked,
  check,
  checkAlive,
  checkEnabled,
  controlAround,
  locate,
  reaches,
  surfaceOf,
  throughFrame,
};
