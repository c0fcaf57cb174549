// The page's store (see storage.js) in memory. Each tab has its own, over one browser's works.

export class Browser {
  works = new Map();
  refusal = null; // the name of the error that every write fails with

  // With `hears` false, the tab is never told of the others' writes.
  tab({ hears = true } = {}) {
    const { works } = this;
    const own = { listener: () => {}, hears };
    this.tabs = [...(this.tabs ?? []), own];
    const tell = () => {
      for (const other of this.tabs) if (other !== own && other.hears) other.listener();
      return true;
    };
    return {
      watch: (listener) => Object.assign(own, { listener }),
      close: () => Object.assign(own, { hears: false }),
      list: async () => [...works.values()].map(({ summary }) => summary),
      read: async (id, start) => structuredClone(works.get(id)?.events.slice(start) ?? null),
      append: async (length, added, summary) => {
        if (this.refusal) throw new DOMException("refused", this.refusal);
        const stored = works.get(summary.id)?.events ?? [];
        if (stored.length !== length) return false;
        const events = [...stored, ...structuredClone(added)];
        works.set(summary.id, { events, summary: { ...summary, length: events.length } });
        return tell();
      },
      remove: async (id, length) => {
        if (works.get(id)?.events.length > length) return false;
        works.delete(id);
        return tell();
      },
    };
  }
}
