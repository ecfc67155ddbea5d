// Decides when to look for the model again, and has the daemon choose among what is found. A survey runs the finders,
// and is quick. A search goes through closures and the heap, and is slow. What was chosen is read live in between.
const { Catalogue } = require("find/catalogue");
const { Found } = require("find/found");
const globals = require("find/frameworks/globals");
const { Report, hash } = require("find/report");
const { Screen } = require("find/screen");
const { Search } = require("find/search");
const site = require("find/site");
const { encode } = require("read/json");
const { attempt, sourceOf } = require("reflect");
const { isNode, isPage } = require("settings");
const inspector = require("wire/inspector");

const IN_PAGE = "react preact vue angular angularjs alpine knockout mithril elements editors storage listeners";
const FINDERS = ["globals", ...(isPage ? IN_PAGE.split(" ") : isNode ? ["node", "nest"] : ["worker"])];
const finders = FINDERS.map((name) => require(`find/frameworks/${name}`));

// A survey is followed by this many times its length in rest, and by twice as much after each that changes nothing.
const [MIN_REST, MAX_REST] = [10, 160];
// An action often mounts what its caller is waiting for, so one that adds or removes elements cuts the rest to this share.
const REST_AFTER_ACTION = 0.2;
const ROUTINE_MS = 1000;
const UNNEEDED_REST_MS = 10_000;
// Between surveys, looking at the screen takes at most a hundredth of the page's time.
const [SCREEN_REST, MIN_SCREEN_REST_MS] = [100, 100];
const MAX_ROUNDS = 4;
const [MAX_HANDLERS, MAX_HANDLER_LENGTH] = [200, 1000];

const FOREIGN_FRAME = { what: "A frame of another origin", why: "Its memory is not read. Read it under `screen`." };

const now = performance.now.bind(performance);
const addressOf = () => (isPage ? `${location.href}` : "");

class Discovery {
  catalogue = new Catalogue();
  search = new Search();
  // For the daemon to take, and its answer.
  report = null;
  plan = null;
  reported = "";
  handlers = new Set();
  // The app has been acted on; the catalogue is known to be out of date.
  isStale = true;
  isUrgent = true;
  last = { at: 0, rest: 0, factor: MIN_REST };
  witness = { version: -1, restedAt: 0, text: "", sent: null };
  work = null;

  // `isNeeded` is asked at each survey. If not, there is no search, and surveys are rare.
  constructor(isNeeded) {
    this.isNeeded = isNeeded;
  }

  // Says whether the catalogue is ready. If not, the daemon has something to answer, or other tasks deserve a turn.
  advance() {
    if (!this.work) {
      const isIntact = this.catalogue.isIntact();
      // A closure that the app has replaced must be fetched before it can be judged.
      if (!isIntact && inspector.hasQuestions()) return false;
      if (isIntact && !this.isDue()) return true;
      this.work = this.look();
    }
    // A generator that was terminated cannot go on.
    const work = this.work;
    this.work = null;
    if (!work.next().done) this.work = work;
    return !this.work;
  }

  isDue() {
    const { at, rest, version, address, names, elements } = this.last;
    if (this.isUrgent || globals.count() !== names || addressOf() !== address) return true;
    const mayHaveMounted = this.isStale && (!isPage || site.countElements() !== elements);
    if (now() - at < rest * (mayHaveMounted ? REST_AFTER_ACTION : 1)) return false;
    return this.isStale || site.version() !== version || now() > at + ROUTINE_MS;
  }

  *look() {
    this.isStale = this.isUrgent = false;
    const began = now();
    const found = yield* this.survey();
    const seen = {
      version: site.version(),
      address: addressOf(),
      names: globals.count(),
      elements: site.countElements(),
    };
    const screen = this.readScreen().index();
    const report = new Report(screen);
    this.search.offer(found);
    yield* report.take(found.offers);
    const cost = now() - began;
    const isNeeded = this.isNeeded() || this.search.leads.length > 0;
    if (isNeeded) yield* this.search.run(found, report);
    const hasChanged = yield* this.choose(report, found);
    this.search.keep(this.catalogue.apply(this.plan, report, [...found.actions, ...this.search.actions], found));
    const factor = hasChanged ? MIN_REST : Math.min(2 * this.last.factor, MAX_REST);
    this.last = { ...seen, factor, at: now(), rest: Math.max(cost * factor, isNeeded ? 0 : UNNEEDED_REST_MS) };
  }

  // Runs the finders until they have no more questions for the inspector.
  *survey() {
    for (let round = 1; ; round++) {
      const found = new Found();
      const place = attempt(site.survey) ?? { windows: [globalThis], trees: [], elements: [], expandos: [] };
      // One finder that trips over an odd page does not stop the others.
      for (const finder of finders) attempt(() => finder.find(place, found));
      if (round === MAX_ROUNDS || !inspector.hasQuestions()) return found;
      yield;
    }
  }

  // Gets a plan from the daemon, unless the report is as it was. Says whether the plan is another.
  *choose(report, found) {
    const { screen } = report;
    const text = encode({
      candidates: report.features(),
      texts: [...screen.texts.values()].map(({ kind, label }) => ({ kind, label })),
      is_blind: screen.isBlind,
      is_server_rendered: this.search.isServerRendered,
      components: found.components,
      build: hash(isPage ? attempt(() => document.querySelector("script[src]")["src"]) : ""),
      modules: found.takeModules?.(report) ?? {},
      handlers: this.newHandlers(found),
    });
    if (text === this.reported) return false;
    const former = encode(this.plan);
    [this.report, this.plan, this.reported] = [text, null, ""];
    while (!this.plan) yield;
    this.reported = text;
    return encode(this.plan) !== former;
  }

  // The source of what the app's controls run, which tells the daemon what they call.
  newHandlers({ seeds, actions }) {
    const listeners = seeds.filter(({ element }) => element).map(({ value }) => value);
    const callbacks = actions.filter(({ group }) => group).map(({ like }) => like);
    const sources = [...listeners, ...callbacks].filter((fn) => typeof fn === "function").map(sourceOf);
    const isNew = (text) =>
      text.length < MAX_HANDLER_LENGTH &&
      this.handlers.size < MAX_HANDLERS &&
      !this.handlers.has(text) &&
      this.handlers.add(text);
    return sources.filter(isNew);
  }

  readScreen() {
    const began = now();
    const screen = new Screen();
    const unread = screen.hasForeignFrame ? [FOREIGN_FRAME] : [];
    if (isPage) this.witness.text = `,"shown":${encode(screen.shown())},"unread":${encode(unread)}`;
    this.witness.version = site.version();
    this.witness.restedAt = now() + Math.max(MIN_SCREEN_REST_MS, (now() - began) * SCREEN_REST);
    return screen;
  }

  // Members for a capture's JSON: what the screen shows, if that is news.
  testimony(isFull) {
    const { witness } = this;
    if (site.version() !== witness.version && now() > witness.restedAt) this.readScreen();
    const isNews = isFull || witness.text !== witness.sent;
    witness.sent = witness.text;
    return isNews ? witness.text : "";
  }

  takePlan(plan) {
    [this.report, this.plan] = [null, plan];
  }
}

module.exports = { Discovery, now };
