// One app that the page shows, under the id that outlasts its restarts.

import { Feed } from "./feed.js";

export class App {
  // `listed` is its entry in the list of apps. `onChange` gets the facets that changed.
  constructor(listed, onChange) {
    this.id = listed.app_id;
    this.listed = listed;
    this.model = new Feed(this.id, "", onChange);
    this.screen = new Feed(this.id, "screen", onChange);
    // The one that is in view.
    this.feed = this.model;
  }

  get name() {
    return this.model.mirror.facets.app_name ?? this.listed.app_name;
  }

  // The model cannot be read while a browser's dialog is open, and the screen then has the action that answers it.
  get actions() {
    return { ...this.screen.mirror.facets.actions, ...this.model.mirror.facets.actions };
  }

  get hasScreen() {
    return Boolean(this.listed.window_id) || "screen.steps" in this.model.mirror.facets.actions;
  }

  // The model is always followed, for its plots. The screen costs the app time, and is followed only while in view.
  view(feed) {
    if (feed === this.feed) return;
    this.feed = feed;
    if (feed === this.screen) this.screen.start();
    else this.screen.stop();
  }

  start() {
    for (const feed of new Set([this.model, this.feed])) feed.start();
  }

  stop() {
    this.model.stop();
    this.screen.stop();
  }
}
