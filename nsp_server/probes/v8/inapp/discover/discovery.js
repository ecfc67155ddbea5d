// Decides when to look for the model again. A survey runs the finders, and is quick. A search goes through closures
// and the heap, and is slow. Neither is needed for a fresh read: what was found is read live.
const { Catalogue, Found } = require("discover/catalogue");
const { reconsider } = require("discover/judge");
const site = require("discover/site");
const inspector = require("wire/inspector");
const { attempt } = require("reflect");
const { Search } = require("search/search");

const FINDERS = site.isPage
  ? [
      "globals",
      "react",
      "preact",
      "vue",
      "angular",
      "angularjs",
      "alpine",
      "knockout",
      "ember",
      "mithril",
      "elements",
      "editors",
      "forms",
      "listeners",
    ]
  : ["globals", "node"];
const finders = FINDERS.map((name) => require(`finders/${name}`));
const { countGlobals } = require("finders/globals");

// A survey is followed by this many times its length in rest.
const REST = 100;
// An action often mounts what its caller is waiting for, so it cuts the rest to this share.
const REST_AFTER_ACTION = 0.2;
const ROUTINE_MS = 1000;
const AFTER_FAILURE_MS = 30_000;
const UNNEEDED_REST_MS = 10_000;
const MAX_ROUNDS = 4;

const now = performance.now.bind(performance);

class Discovery {
  catalogue = new Catalogue();
  search = new Search();
  restedAt = 0;
  surveyedAt = 0;
  globals = -1;
  isStale = true;
  isUrgent = false;
  work = null;

  // `isNeeded` is asked after each survey. If not, there is no search, and surveys are rare.
  constructor(isNeeded) {
    this.isNeeded = isNeeded;
  }

  // Says whether the catalogue is ready. If not, the inspector has questions, or other tasks deserve a turn.
  advance() {
    this.work ??= this.isDue() ? this.look() : null;
    if (!this.work) return true;
    // A generator that was terminated cannot go on.
    const work = this.work;
    this.work = null;
    if (!work.next().done) this.work = work;
    return !this.work;
  }

  isDue() {
    const time = now();
    const globals = countGlobals();
    if (this.isUrgent || globals !== this.globals) return true;
    if (time - this.surveyedAt < (this.restedAt - this.surveyedAt) * (this.isStale ? REST_AFTER_ACTION : 1))
      return false;
    return this.isStale || site.hasChanged() || time > this.surveyedAt + ROUTINE_MS;
  }

  *look() {
    this.isStale = this.isUrgent = false;
    this.globals = countGlobals();
    let last = yield* this.settledSurvey();
    // What an earlier search found may be what makes it seem so.
    const isNeeded = this.isNeeded() || this.search.offers.length > 0;
    try {
      if (isNeeded && (yield* this.search.run(last.place, last.found, this.catalogue)))
        last = yield* this.settledSurvey();
    } catch {
      // What the finders found is still good.
      this.search.restedAt = Date.now() + AFTER_FAILURE_MS;
    }
    this.surveyedAt = now();
    this.restedAt = this.surveyedAt + Math.max(last.cost * REST, isNeeded ? 0 : UNNEEDED_REST_MS);
  }

  // Surveys until the finders have no more questions for the inspector.
  *settledSurvey() {
    for (let round = 1; ; round++) {
      const survey = this.survey();
      if (round === MAX_ROUNDS || !inspector.hasQuestions()) return survey;
      yield;
    }
  }

  survey() {
    const began = now();
    reconsider();
    const found = new Found();
    const place = attempt(site.survey) ?? {
      isPage: site.isPage,
      windows: [globalThis],
      trees: [],
      elements: [],
      expandos: [],
    };
    // One finder that trips over an odd page does not stop the others.
    for (const finder of finders) attempt(() => finder.find(place, found));
    this.search.offer(found);
    this.catalogue.update(found);
    return { found, place, cost: now() - began };
  }
}

module.exports = { Discovery, now };
