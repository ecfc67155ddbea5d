// What is kept about one element.
const { GONE } = require("styles");

// How much of it has to be read again: nothing, some element in it, its own content, or that and all that is in it.
const [CLEAN, INSIDE, ITSELF, DEEP] = [0, 1, 2, 3];

class Record {
  // As the last refresh left it, and as the daemon has it.
  node = null;
  sent = null;
  parent = null;
  children = [];
  dirt = DEEP;
  // It was asked for by a selector, so it is a node even if it is empty or hidden.
  isPinned = false;
  pinnedInside = null;

  // From its style.
  sight = GONE;
  isSeen = false;
  hasBox = false;
  isInline = false;
  isContents = false;
  isPointer = false;
  startsPointer = false;
  clips = false;
  hasNoSize = false;
  isCollapsed = false;
  isTransparent = false;
  isFaint = false;
  isPassing = false;
  // What `isExposed` was judged by.
  exposure = null;
  isExposed = false;

  role = "";
  hasHandler = false;
  // The nearest element around it with an operable role.
  outer = null;
  hasControls = false;
  // The control in it, if there is just one.
  only = null;
  // The field that it is or stands for, and what that held.
  field = null;
  state = "";

  mayHost = false;
  shadow = undefined;
  // Whether the daemon has been asked to look into it: "", "new", or "filled" once it has a size and no children.
  wasOffered = "";

  constructor(element, id) {
    this.element = element;
    this.id = id;
    const tag = element.localName;
    this.tag = typeof tag === "string" ? tag : "form";
  }
}

const isSame = (a, b) => a.length === b.length && a.every((each, i) => each === b[i]);
const isSameNode = (a, b) =>
  a[2] === b[2] &&
  a[3] === b[3] &&
  a[4] === b[4] &&
  isSame(a[1], b[1]) &&
  JSON.stringify(a[5]) === JSON.stringify(b[5]);

module.exports = { CLEAN, DEEP, INSIDE, ITSELF, Record, isSame, isSameNode };
