// How much of an element a person sees.

// FAINT is transparent, or in a box of no size. Its text is left out, and its controls are kept: pages draw their own
// checkbox over a transparent one, and reveal a row's buttons under the pointer.
const [SHOWN, FAINT, HIDDEN, GONE] = [0, 1, 2, 3];
const SEEN = { opacityProperty: true, visibilityProperty: true };
const NEVER_CLIPS = /^(?:inline$|contents|table-)/;

const hasNoSize = (element) => element.clientHeight === 0 || element.clientWidth === 0;
// One that is fading in or opening is as good as shown.
const isAppearing = (element) =>
  element
    .getAnimations()
    .some(({ playState, effect }) => playState === "running" && effect.getComputedTiming().endTime < 2000);

// Some closed dialogs are only put where no scrolling reaches.
function isPutAway(element) {
  const { position } = getComputedStyle(element);
  if (position !== "fixed" && position !== "absolute") return false;
  const { top, right, bottom, left, width, height } = element.getBoundingClientRect();
  if (!width || !height) return false;
  if (position === "fixed") return bottom <= 0 || right <= 0 || top >= innerHeight || left >= innerWidth;
  return element.offsetTop + height <= 0 && bottom + scrollY <= 0;
}

// Sets the record's `sight`, and what else it takes from the element's style.
function readStyle(record, parent) {
  const { element } = record;
  const style = getComputedStyle(element);
  const { display } = style;
  record.isSeen = element.checkVisibility(SEEN);
  record.isInline = display.startsWith("inline") || display === "contents" || display === "none" || display === "ruby";
  record.hasBox = record.isSeen || element.checkVisibility();
  record.isContents = display === "contents";
  record.exposure = null;
  record.clips = record.isCollapsed = record.isTransparent = false;
  record.isDialog = record.isSeen && element.getAttribute("role") === "dialog";
  record.isPutAway = record.isDialog && isPutAway(element);
  if (record.isPutAway || (!record.hasBox && (!record.isContents || parent?.sight === GONE))) {
    record.sight = GONE;
    return;
  }
  record.isPointer = style.cursor === "pointer";
  record.startsPointer = record.isPointer && !parent?.isPointer;
  record.clips = !NEVER_CLIPS.test(display) && parent?.parent != null && style.overflow !== "visible";
  record.hasNoSize = record.clips && hasNoSize(element);
  const isCut = record.hasNoSize && !isAppearing(element);
  // What is positioned against something outside a box is not clipped by it.
  const escapes =
    parent?.isCollapsed &&
    (style.position === "fixed" || (style.position === "absolute" && !element.offsetParent?.matches("*:not(body)")));
  record.isCollapsed = isCut || (Boolean(parent?.isCollapsed) && !escapes);
  record.isTransparent =
    !record.isSeen && (Boolean(parent?.isTransparent) || (style.opacity === "0" && !isAppearing(element)));
  record.isFaint = record.isCollapsed || record.isTransparent;
  record.sight = !record.isSeen && style.visibility !== "visible" ? HIDDEN : record.isFaint ? FAINT : SHOWN;
  // These may change again with no sign but the passing of time.
  record.isPassing = (record.hasNoSize && !isCut) || (!record.isSeen && record.hasBox && record.sight === SHOWN);
}

// A quick check that `readStyle` would find the same `sight`.
function isAsItWas(record) {
  const { element } = record;
  if (record.isDialog && record.isPutAway !== isPutAway(element)) return false;
  if (record.isSeen)
    return (
      element.checkVisibility(SEEN) && !record.isPassing && (!record.clips || record.hasNoSize === hasNoSize(element))
    );
  if (element.checkVisibility() !== record.hasBox) return false;
  if (record.sight === GONE) return record.isContents || getComputedStyle(element).display !== "contents";
  if (record.isContents) {
    const { display, visibility } = getComputedStyle(element);
    return display === "contents" && (visibility !== "visible") === (record.sight === HIDDEN);
  }
  if (record.isPassing || element.checkVisibility(SEEN)) return false;
  return element.checkVisibility({ visibilityProperty: true }) === (record.sight !== HIDDEN);
}

module.exports = { GONE, HIDDEN, SHOWN, isAsItWas, readStyle };
