// What the daemon calls. This runs in an isolated world, where the page can neither patch nor see it.
const { Blocked, check, checkAlive, checkEnabled, locate, largestScroller, surfaceOf, throughFrame } = require("aim");
const changes = require("changes");
const { encode, tell } = require("daemon");
const { focused, lineage } = require("dom");
const fields = require("fields");
const guard = require("guard");
const page = require("page");
const { record } = require("recorder");
const { tellRequests } = require("requests");
const { finishWork, hasFinished, mark, nextFrame, pause, settle } = require("settle");
const { GONE } = require("styles");

// Past this many elements that could have a closed shadow root, only the likely ones are looked into.
const MAX_OFFERS = 300;

const elementOf = (id) => changes.state.tree.live.get(id)?.element;

page.on("threw", () => tell("threw"));
page.on("socketLost", (url) => tell("socketLost", url));
globalThis.navigation?.addEventListener("navigate", (event) => event.downloadRequest !== null && tell("download"), {
  signal: changes.signal,
});

function focusedNode(tree) {
  const around = lineage(focused()).map((element) => tree.records.get(element));
  return around.find((record) => record?.node)?.id ?? 0;
}

const methods = {
  // Reading.

  capture(base, isFull) {
    const began = performance.now();
    changes.start(base);
    const tree = changes.refresh(true);
    changes.state.onChange = () => tell("changed");
    return {
      nodes: tree.take(isFull),
      top: tree.top?.id ?? 0,
      frames: [...tree.frames].map(({ id }) => id),
      offered: methods.offers(),
      focus: focusedNode(tree),
      title: document.title,
      is_loading: document.readyState === "loading",
      is_cut: tree.isCut,
      walk_ms: performance.now() - began,
    };
  },

  async captureAfterCall(longestMs) {
    const isAtRest = await hasFinished(longestMs);
    return { ...methods.capture(changes.state.base, false), is_at_rest: isAtRest };
  },

  offers() {
    const { offers } = changes.state.tree;
    const isLikely = ({ tag, element, wasOffered }) =>
      !/^(?:div|span|p|h\d)$/.test(tag) || (tag === "div" && !element.firstChild) || wasOffered === "filled";
    if (offers.size > MAX_OFFERS) for (const record of offers) if (!isLikely(record)) offers.delete(record);
    return [...offers].map(({ id }) => id);
  },

  record(base, isOn) {
    changes.start(base);
    record(isOn);
  },

  parsed(limitMs) {
    const parsing = new Promise((done) => document.addEventListener("readystatechange", () => done(), { once: true }));
    return document.readyState === "loading" ? Promise.race([parsing, pause(limitMs)]) : null;
  },

  // Returns each match's id, and those of the frames between them.
  select(base, css) {
    changes.start(base);
    const tree = changes.refresh(true);
    let matches;
    try {
      matches = new Set([...tree.roots].flatMap((root) => [...root.querySelectorAll(css)]));
    } catch {
      throw new fields.Refused("`css` is not a valid CSS selector.");
    }
    for (const element of matches) {
      const record = tree.recordOf(element);
      if (record.node || (element.type !== "file" && (!record.parent || record.sight === GONE))) continue;
      record.isPinned = true;
      // What is in a hidden element is not visited, so that one has to list it.
      const hidden = lineage(element)
        .map((each) => tree.records.get(each))
        .find((each) => each?.parent);
      if (hidden && hidden !== record) hidden.pinnedInside = [...new Set([...(hidden.pinnedInside ?? []), element])];
      tree.touch(element);
    }
    tree.refresh(false);
    const found = [];
    (function collect(record) {
      const isShown = record.node && (record.isSeen || record.hasBox || record.isContents || record.isPinned);
      if (tree.frames.has(record) || (isShown && matches.has(record.element)))
        found.push([record.id, matches.has(record.element)]);
      record.children.forEach(collect);
    })(tree.top);
    return { nodes: found };
  },

  // Input. Each step answers with a point, or with what blocks it.

  async aim(aim, { at, presses, mayLeave, mayScroll, areScriptsLoading }) {
    const record = check(aim);
    const { element } = record;
    if (presses) {
      checkEnabled(record);
      checkAlive(element, areScriptsLoading);
    }
    const { width, height } = element.getBoundingClientRect();
    if (at && !(at[0] >= 0 && at[1] >= 0 && at[0] <= width && at[1] <= height))
      throw new fields.Refused(`\`at\` is outside the target, which is ${Math.round(width)} by ${Math.round(height)}.`);
    const { point, surface } = await locate(element, { at, mayScroll });
    check(aim);
    if (presses) guard.arm("press", { element, surface, aim, mayLeave });
    return { point };
  },

  async throughFrame(id, point, mayScroll) {
    if (!elementOf(id)) throw new Blocked("changed");
    return { point: await throughFrame(elementOf(id), point, mayScroll) };
  },

  async focus(aim, areScriptsLoading) {
    const record = check(aim);
    checkEnabled(record);
    checkAlive(record.element, areScriptsLoading);
    const { point } = await locate(record.element);
    const focusable = lineage(check(aim).element).find(
      (each) => each.tabIndex >= 0 || each.hasAttribute("tabindex") || each.isContentEditable,
    );
    const element = [record.element, focusable].find((each) => each && fields.focus(each));
    // Keys for what cannot take the focus go to the page, as they would after a click on it.
    if (!element) focused()?.blur();
    guard.arm("keys", { element: element ?? document.documentElement });
    return { point };
  },

  // For keys that go wherever the focus is.
  expectKeys: () => void guard.arm("keys", { element: document.documentElement }),

  async planFill(aim, value, areScriptsLoading) {
    const { field, kind, shown, value: text } = fields.plan(check(aim), value);
    checkAlive(field, areScriptsLoading);
    const { point } = await locate(field.checkVisibility() && kind !== "editor" ? field : shown);
    check(aim);
    if (kind === "dropdown") fields.noteOptions();
    const isOpen = kind === "choices" || field.ariaExpanded === "true";
    return { point, kind, text: `${text}`, is_done: kind !== "choices" && fields.holds(), is_open: isOpen };
  },

  prepareFill(aim) {
    if (aim) check(aim);
    return { keys: fields.prepare() };
  },

  async aimAtOption() {
    await nextFrame();
    const { element, labels } = fields.findOption();
    if (!element) return { text: labels };
    checkEnabled({ element });
    const { point, surface } = await locate(element);
    guard.arm("press", { element, surface });
    return { point };
  },

  // With no aim, that is over the largest thing that can scroll the given way.
  async aimWheel(aim, by) {
    if (!aim) return largestScroller(by);
    return { point: (await locate(check(aim).element)).point };
  },

  async scrollIntoView(aim) {
    surfaceOf(check(aim).element).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    await nextFrame();
    return {};
  },

  // Returns once nothing has scrolled for two frames.
  async scrolled() {
    let quiet = 0;
    const stop = new AbortController();
    addEventListener("scroll", () => (quiet = 0), { capture: true, signal: stop.signal });
    for (let frames = 0; quiet++ < 3 && frames < 60; frames++) await nextFrame();
    stop.abort();
    return {};
  },

  planUpload(aim) {
    const input = fields.fileInputOf(check(aim));
    if (input?.matches(":disabled")) throw new Blocked("disabled");
    globalThis.helper.fileInput = input;
    return { is_done: Boolean(input), is_multiple: Boolean(input?.multiple) };
  },

  fence: (kind) => void guard.arm(kind),
  disarm: guard.disarm,
  readBack: fields.readBack,
  paste: fields.paste,
  nextFrame,

  // Effects.

  mark,
  finishWork,
  settle,
  tellRequests,

  close() {
    changes.close();
    page.ask("close");
  },
};

function refusal(error) {
  if (error instanceof Blocked) return encode({ blocked: error.reason, by: error.by, point: error.pointAt });
  if (error instanceof fields.Refused) return encode(error);
  throw error;
}

globalThis.helper = {
  // Returns JSON, or a promise of it.
  call(method, values) {
    try {
      const result = methods[method](...values);
      return result instanceof Promise ? result.then(encode, refusal) : encode(result);
    } catch (error) {
      return refusal(error);
    }
  },
  elements(ids) {
    const { live, offers } = changes.state.tree;
    return ids.map((id) => (offers.delete(live.get(id)), live.get(id)?.element ?? null));
  },
  adopt: (root) => changes.state.tree.adopt(root),
};
