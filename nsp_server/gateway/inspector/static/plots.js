// Small plots of numbers over the last minute.

import { byId, make } from "./dom.js";
import { isNumber, visible } from "./values.js";

const SPAN_MS = 60_000;
// A new plot fills its width, and then compresses until it spans the minute.
const LEAST_SPAN_MS = 5000;
const REDRAW_MS = 200;
const MAX_PLOTS = 4;

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const label = (number) => number.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(number) ? 21 : 5 });

class Plot {
  // Each is a time and a number, or null while the key holds none or the feed is not live.
  #points = [];
  #line = shape("path", { class: "line" });
  #area = shape("path", { class: "area" });
  #latest = make("b");
  #scale = make("div", { class: "scale" });
  #feed;
  #key;

  constructor(feed, key, close) {
    this.#feed = feed;
    this.#key = key;
    const name = visible(key);
    const chart = shape("svg", {
      viewBox: "0 0 100 100",
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `Plot of ${name}`,
    });
    chart.append(this.#area, this.#line);
    const remove = make("button", { class: "quiet", "aria-label": `Remove the plot of ${name}`, onclick: close }, "×");
    const caption = make("figcaption", {}, make("code", { title: name }, name), this.#latest, remove);
    this.element = make("figure", {}, caption, make("div", { class: "chart" }, chart, this.#scale));
  }

  record() {
    const { status, confirmedAt, mirror } = this.#feed;
    const value = status === "live" ? mirror.nodes.get(this.#key)?.value : null;
    const now = performance.now();
    // The gap begins where the value was last known, which is earlier than its silence was noticed.
    const at = status === "live" ? now : Math.max(confirmedAt, this.#points.at(-1)?.[0] ?? 0);
    const number = isNumber(value) ? Number(value) : null;
    if (number !== this.#points.at(-1)?.[1]) this.#points.push([at, number]);
    while (this.#points[1]?.[0] < now - SPAN_MS) this.#points.shift();
    this.#latest.textContent =
      number === null ? "–" : typeof value === "bigint" ? value.toLocaleString("en") : label(number);
  }

  draw() {
    const now = performance.now();
    const span = Math.min(Math.max(now - this.#points[0][0], LEAST_SPAN_MS), SPAN_MS);
    const numbers = this.#points.map(([, number]) => number).filter((number) => number !== null);
    const low = numbers.reduce((a, b) => Math.min(a, b), Infinity);
    const high = numbers.reduce((a, b) => Math.max(a, b), -Infinity);
    const x = (time) => Math.max(100 - (100 * (now - time)) / span, 0).toFixed(2);
    const y = (number) => (high === low ? 50 : 92 - (88 * (number - low)) / (high - low)).toFixed(2);
    let line = "";
    let area = "";
    // A value holds until the next, so the line goes in steps.
    this.#points.forEach(([time, number], index, points) => {
      if (number === null) return;
      const end = x(points[index + 1]?.[0] ?? now);
      line += `${index && points[index - 1][1] !== null ? "L" : "M"}${x(time)} ${y(number)}H${end}`;
      area += `M${x(time)} 100V${y(number)}H${end}V100Z`;
    });
    this.#line.setAttribute("d", line);
    this.#area.setAttribute("d", area);
    const marks = numbers.length ? new Set([high, low]) : [];
    this.#scale.replaceChildren(...[...marks].map((number) => make("span", {}, label(number))));
  }
}

export class Plots {
  #plots = new Map();

  constructor() {
    setInterval(() => document.hidden || this.#plots.forEach((plot) => plot.draw()), REDRAW_MS);
  }

  show() {
    for (const key of this.#plots.keys()) this.toggle(null, key);
  }

  toggle(feed, key) {
    this.#plots.get(key)?.element.remove();
    if (this.#plots.delete(key)) return;
    if (this.#plots.size === MAX_PLOTS) this.toggle(null, this.#plots.keys().next().value);
    const plot = new Plot(feed, key, () => this.toggle(null, key));
    this.#plots.set(key, plot);
    byId("plots").append(plot.element);
    plot.record();
    plot.draw();
  }

  record() {
    for (const plot of this.#plots.values()) plot.record();
  }
}
