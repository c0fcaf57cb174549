// All the work that this browser has, and the piece that this tab shows. It uses no DOM.

import { Work } from "./work.js";

export class Library {
  current = null;
  #store;
  #unsaved = new Set(); // what the store refused stays here while the tab is open
  #listeners = [];

  constructor(store) {
    this.#store = store;
    store.watch(() => this.sync());
  }

  // `listener` is called whenever the current work or the list may have changed.
  watch(listener) {
    this.#listeners.push(listener);
  }

  // The works that would be lost with this tab.
  get unsaved() {
    return [...new Set([this.current, ...this.#unsaved])].filter((work) => work && !work.isSaved);
  }

  // Every work's summary, the latest first. One that is not wholly stored has its `failure`.
  async list() {
    const stored = await this.#store.list().catch(() => []);
    const failed = this.unsaved.filter((work) => work.failure);
    const own = failed.map((work) => ({ ...work.summary, failure: work.failure }));
    const others = stored.filter(({ id }) => !own.some((summary) => summary.id === id));
    return [...own, ...others].sort((a, b) => b.modified - a.modified);
  }

  // A work that becomes the current one when it is shown.
  begin(source, settings) {
    return this.#watched(Work.begin(this.#store, source, settings));
  }

  // Takes in a work from elsewhere, as its events. True once the store has it.
  async adopt(id, events) {
    const work = this.#watched(new Work(this.#store, events, id));
    await work.save();
    return work.isSaved;
  }

  show(work) {
    this.current = work;
    this.#announce();
  }

  // Resolves to the work of that id, or to null if there is none.
  async find(id) {
    const held = [this.current, ...this.#unsaved].find((work) => work?.id === id);
    if (held) return held;
    const work = await Work.load(this.#store, id);
    return work && this.#watched(work);
  }

  // Deletes works, given by their summaries. One that has changed since then is spared.
  async remove(summaries) {
    const spared = [];
    for (const summary of summaries) {
      const held = [this.current, ...this.#unsaved].find((work) => work?.id === summary.id);
      const removal = this.#store.remove(summary.id, summary.length);
      if (!(await (summary.failure ? removal.catch(() => true) : removal))) spared.push(summary);
      else if (held) this.#forget(held);
    }
    await this.saveAll(); // there may be room now
    this.#announce();
    return spared;
  }

  async saveAll({ deletedToo = false } = {}) {
    const wanted = this.unsaved.filter((work) => deletedToo || work.failure !== "deleted");
    for (const work of wanted) await work.save();
  }

  async sync() {
    await this.current?.sync();
    this.#announce();
  }

  #forget(work) {
    work.onchange = () => {};
    this.#unsaved.delete(work);
    if (work === this.current) this.current = null;
  }

  #watched(work) {
    work.onchange = () => {
      if (work.failure) this.#unsaved.add(work);
      else this.#unsaved.delete(work);
      // A work that was cleared and opened again may still have had a change on its way.
      if (work !== this.current && work.id === this.current?.id) this.current.sync();
      this.#announce();
    };
    return work;
  }

  #announce() {
    for (const listener of this.#listeners) listener();
  }
}
