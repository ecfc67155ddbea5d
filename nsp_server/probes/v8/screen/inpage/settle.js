// Waits for the page to finish what input or a call has set off.
const changes = require("changes");
const page = require("page");

// A page that changes in every frame is drawing an animation or a clock, and will not stop.
const MAX_BUSY_FRAMES = 4;
const MAX_ANIMATION_MS = 1000;
// A frame that is out of view is not drawn.
const NO_FRAME_MS = 100;
const ACTION_MS = 30;

const pause = (ms) => new Promise((done) => setTimeout(done, ms));
const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), pause(NO_FRAME_MS)]);
// After the tasks that are ready to run, such as a framework's rendering.
const idle = () =>
  Promise.race([globalThis.scheduler.postTask(() => {}, { priority: "background" }), pause(NO_FRAME_MS)]);

let markedAt = 0;
let drawsUntil = 0;
const sleepers = [];
page.on("finished", () => sleepers.splice(0).forEach((wake) => wake()));

// An idle page begins to draw the moment that it changes, and one that is drawing waits for the next frame. That
// mostly leaves the time to see a brief action through.
function keepDrawing() {
  if (performance.now() < drawsUntil) requestAnimationFrame(keepDrawing);
}

function mark(isBrief) {
  markedAt = performance.now();
  drawsUntil = isBrief ? markedAt + ACTION_MS : 0;
  keepDrawing();
  page.ask("mark");
}

const endsSoon = ({ playState, startTime, timeline, effect }) =>
  playState === "running" &&
  timeline === document.timeline &&
  (startTime ?? Infinity) >= markedAt - 20 &&
  effect.getComputedTiming().endTime <= MAX_ANIMATION_MS &&
  effect
    .getKeyframes()
    .some((frame) =>
      Object.keys(frame).some((key) =>
        /^(?:opacity|visibility|display|(?:max)?[hH]eight|transform|translate|top|right|bottom|left)$/.test(key),
      ),
    );

const hasTimer = (longestMs) => parseFloat(page.ask("shortest")) < longestMs;

// Timers of `longestMs` or more are not waited for, and it ends after `limitMs` whatever is left.
async function timers(longestMs, limitMs) {
  const end = performance.now() + limitMs;
  while (hasTimer(longestMs) && performance.now() < end)
    await Promise.race([new Promise((wake) => sleepers.push(wake)), pause(Math.min(end - performance.now(), 250))]);
}

// Waits for all that could still send a request, and for no drawing that the page has not asked to be told of.
async function finishWork(longestMs, limitMs) {
  const end = performance.now() + limitMs;
  do {
    await timers(longestMs, end - performance.now());
    await idle();
  } while (hasTimer(longestMs) && performance.now() < end);
}

// As `finishWork`, but it waits only for the tasks that are ready now, and says whether that was all.
async function hasFinished(longestMs) {
  await globalThis.scheduler.postTask(() => {});
  return page.ask("hasPosted") === "false" && !hasTimer(longestMs);
}

async function settle(longestMs, limitMs) {
  if (!changes.state.tree) changes.watch(document);
  const end = performance.now() + limitMs;
  for (let busyFrames = 0; busyFrames < MAX_BUSY_FRAMES && performance.now() < end; ) {
    await timers(longestMs, end - performance.now());
    const { count } = changes.state;
    if (busyFrames === 0) {
      const ends = document
        .getAnimations()
        .filter(endsSoon)
        .map(({ finished }) => finished);
      if (ends.length) await Promise.race([Promise.allSettled(ends), pause(MAX_ANIMATION_MS)]);
    }
    await nextFrame();
    await idle();
    if (changes.state.count !== count) busyFrames++;
    else if (!hasTimer(longestMs)) return;
  }
}

module.exports = { finishWork, hasFinished, idle, mark, nextFrame, pause, settle, timers };
