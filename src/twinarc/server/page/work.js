// One piece of work: the sentences of a text or file, and all that was done to them. Only this
// module knows what is changed, saved and downloaded, and it uses no DOM.
//
// A work is a log of events, and its state follows from them. The store has the same log. A tab
// may add an event only once it has applied all earlier ones, which keeps tabs in step. Browsers
// store these events, so a later release must still read them.
//
// A record is { id, version, entry, origin, edited }. The entry is the server's (see
// page_schema.py), and is what the page shows and downloads. `origin` is the entry among whose
// trees it was chosen, if any. An edit keeps the `id`, and gives a new record a new `version`.

// Another tab has changed what an action was meant for.
export class Conflict extends Error {
  constructor() {
    super("This was changed in another tab meanwhile. Look at it, and try again.");
  }
}

const NAME_LENGTH = 48;

// crypto.randomUUID exists only over HTTPS and on localhost.
const newId = () => Date.now().toString(36) + Math.random().toString(36).slice(2);

export const newRecord = (entry, others) => ({ id: newId(), ...others, version: newId(), entry });

export const isChanged = ({ entry, edited }) => Boolean(edited || entry.marked || entry.checked);

// Each replacement is { removed, added }: a run of records, and those that take its place.
function replaced(records, replacements) {
  const byFirst = new Map(replacements.map((each) => [each.removed[0].version, each]));
  const result = [];
  for (let place = 0; place < records.length; ) {
    const { removed, added } = byFirst.get(records[place].version) ?? {};
    if (removed) byFirst.delete(records[place].version);
    if (removed?.some(({ version }, n) => version !== records[place + n]?.version)) {
      throw new Conflict();
    }
    for (const record of added ?? [records[place]]) result.push(record);
    place += removed?.length ?? 1;
  }
  if (byFirst.size) throw new Conflict();
  return result;
}

const reversed = (step) => ({
  ...step,
  replacements: step.replacements.map(({ removed, added }) => ({ removed: added, added: removed })),
  before: step.after,
  after: step.before,
});

const taken = (state, step, verb) => ({
  ...state,
  records: replaced(state.records, step.replacements),
  settings: { ...state.settings, ...step.after },
  last: { ...step, verb },
});

// An event names the records that it removes by their versions, so as not to store them again.
function stepOf(state, { id, label, kind, replacements, settings = {} }) {
  const wanted = new Set(replacements.flatMap(({ versions }) => versions));
  const found = state.records.filter(({ version }) => wanted.has(version));
  const byVersion = new Map(found.map((record) => [record.version, record]));
  const resolved = replacements.map(({ versions, added }) => {
    if (!versions.every((version) => byVersion.has(version))) throw new Conflict();
    return { removed: versions.map((version) => byVersion.get(version)), added };
  });
  const before = Object.fromEntries(Object.keys(settings).map((key) => [key, state.settings[key]]));
  return { id, label, kind, replacements: resolved, before, after: settings };
}

// Looking through a sentence's trees is one step, or none if it ends where it began.
function browsed(state, step) {
  const top = state.done.at(-1);
  const [{ removed, added }] = step.replacements;
  if (top?.kind !== "browse" || top.replacements[0].added[0] !== removed[0]) return null;
  const [start] = top.replacements[0].removed;
  const earlier = { ...taken(state, reversed(top), "did"), done: state.done.slice(0, -1) };
  if (start.entry.conllu === added[0].entry.conllu) return { ...earlier, undone: [] };
  return done(earlier, { ...step, replacements: [{ removed: [start], added }] });
}

const done = (state, step) => ({
  ...taken(state, step, "did"),
  done: [...state.done, step],
  undone: [],
});

function popped(steps, id) {
  if (steps.at(-1)?.id !== id) throw new Conflict();
  return [steps.slice(0, -1), steps.at(-1)];
}

const EVENTS = {
  open: (_, { source, settings }) => ({
    source,
    settings: { ...settings, complete: false },
    records: [],
    done: [],
    undone: [],
    downloads: [],
    doubts: new Map(),
    parts: 0,
  }),
  append: (state, { records }) => ({
    ...state,
    records: state.records.concat(records),
    parts: state.parts + 1,
  }),
  complete: (state) => ({ ...state, settings: { ...state.settings, complete: true } }),
  step(state, event) {
    const step = stepOf(state, event);
    return (step.kind === "browse" && browsed(state, step)) || done(state, step);
  },
  undo(state, event) {
    const [done, step] = popped(state.done, event.step);
    return { ...taken(state, reversed(step), "undid"), done, undone: [...state.undone, step] };
  },
  redo(state, event) {
    const [undone, step] = popped(state.undone, event.step);
    return { ...taken(state, step, "redid"), done: [...state.done, step], undone };
  },
  download: (state, { stamp }) => ({ ...state, downloads: [...state.downloads, stamp] }),
  doubts(state, { model, doubts }) {
    const keyed = doubts.map(([version, doubt]) => [`${model} ${version}`, doubt]);
    return { ...state, doubts: new Map([...state.doubts, ...keyed]) };
  },
};

function applied(state, event) {
  const next = EVENTS[event.type](state, event);
  return ["download", "doubts"].includes(event.type) ? next : { ...next, modified: event.time };
}

// Two states have the same stamp only if they hold the same sentences.
export const stampOf = ({ done, parts }) => `${parts} ${done.at(-1)?.id ?? ""}`;

function summaryOf(id, state) {
  const { source, records, modified, downloads, done, undone } = state;
  const letters = [...(records[0]?.entry.text ?? "")];
  const opening = letters.slice(0, NAME_LENGTH).join("") + (letters[NAME_LENGTH] ? "…" : "");
  return {
    id,
    name: source.name || opening,
    modified,
    sentences: records.length,
    changed: records.filter(isChanged).length,
    checked: records.filter(({ entry }) => entry.checked).length,
    hasHistory: done.length + undone.length > 0,
    downloaded: downloads.includes(stampOf(state)),
  };
}

export class Work {
  id;
  // Why the store lacks some of the work: "full", "blocked", or "deleted" in another tab.
  failure = null;
  onchange = () => {};
  #store;
  #log = [];
  #stored = 0; // how much of the log the store has
  #state;
  #turn = Promise.resolve();
  #writing = 0;

  // `store` has `read` and `append`, as in storage.js. These events are not yet in it.
  constructor(store, events, id = newId()) {
    this.id = id;
    this.#store = store;
    this.#apply(events);
    this.#state = { ...this.#state, last: null };
  }

  // `source` is { name, input, bytes }, and `settings` { model, language }.
  static begin(store, source, settings) {
    return new Work(store, [{ type: "open", id: newId(), time: Date.now(), source, settings }]);
  }

  // Resolves to null if the store has no such work.
  static async load(store, id) {
    const events = await store.read(id, 0);
    if (!events) return null;
    const work = new Work(store, events, id);
    work.#stored = events.length;
    return work;
  }

  get source() {
    return this.#state.source;
  }

  // { model, language, complete }
  get settings() {
    return this.#state.settings;
  }

  get records() {
    return this.#state.records;
  }

  get summary() {
    return { ...summaryOf(this.id, this.#state), length: this.#log.length };
  }

  get stamp() {
    return stampOf(this.#state);
  }

  get isSaved() {
    return !this.#writing && this.#stored === this.#log.length;
  }

  // The labels of the steps that undo and redo would take, if any.
  get undoable() {
    return this.#state.done.at(-1)?.label;
  }

  get redoable() {
    return this.#state.undone.at(-1)?.label;
  }

  // The latest step since the work was loaded, with the `verb` "did", "undid" or "redid".
  get last() {
    return this.#state.last;
  }

  record(id) {
    return this.records.find((record) => record.id === id);
  }

  // The entries that stood in a record's place before the latest step, if that changed its cells.
  previousOf(record) {
    const { replacements = [], kind, verb } = this.last ?? {};
    if (kind === "check" || kind === "afresh" || (kind === "browse" && verb === "did")) return [];
    const { removed = [] } = replacements.find(({ added }) => added.includes(record)) ?? {};
    return removed.map(({ entry }) => entry);
  }

  // A treebank's sentence has no doubt until it is measured against the model.
  doubtOf({ entry, version }) {
    return entry.as_is ? this.#state.doubts.get(`${this.settings.model} ${version}`) : entry.doubt;
  }

  append(entries) {
    return this.#record(() => ({
      type: "append",
      records: entries.map((each) => newRecord(each)),
    }));
  }

  complete() {
    return this.#record(() => ({ type: "complete" }));
  }

  // One step that can be undone. `kind` is "browse" for a choice of tree, "check" for that mark,
  // and "afresh" where the source was read again.
  change({ label, kind, replacements, settings }) {
    const named = replacements.map(({ removed, added }) => ({
      versions: removed.map(({ version }) => version),
      added,
    }));
    return this.#record(() => ({ type: "step", label, kind, replacements: named, settings }));
  }

  undo() {
    return this.#record(({ done }) => done.length && { type: "undo", step: done.at(-1).id });
  }

  redo() {
    return this.#record(({ undone }) => undone.length && { type: "redo", step: undone.at(-1).id });
  }

  // `stamp` is that of the work when the file was made.
  noteDownload(stamp) {
    return this.#record(() => ({ type: "download", stamp }));
  }

  // `doubts` pairs records' versions with their doubts.
  noteDoubts(model, doubts) {
    return this.#record(() => ({ type: "doubts", model, doubts }));
  }

  // Stores what an earlier failure left out.
  save() {
    return this.#record(() => null);
  }

  // Applies what other tabs have done.
  sync() {
    return this.#inTurn(() => this.#catchUp().catch(() => {}));
  }

  // Resolves once every action so far has taken effect.
  settled() {
    return this.#turn;
  }

  #inTurn(action) {
    const result = this.#turn.then(action).finally(() => this.onchange());
    this.#turn = result.catch(() => {});
    return result;
  }

  // The event is stored before it is applied, so that all that is on screen has been saved.
  #record(makeEvent) {
    this.#writing++;
    return this.#inTurn(async () => {
      try {
        const made = makeEvent(this.#state);
        const events = made ? [{ ...made, id: newId(), time: Date.now() }] : [];
        let state = events.reduce(applied, this.#state);
        while (!(await this.#write(events, state))) state = events.reduce(applied, this.#state);
        this.#log.push(...events);
        this.#state = state;
      } finally {
        this.#writing--;
      }
    });
  }

  // False if the store was ahead, in which case this tab has caught up and must try again.
  async #write(events, state) {
    const waiting = [...this.#log.slice(this.#stored), ...events];
    try {
      const summary = summaryOf(this.id, state);
      if (waiting.length && !(await this.#store.append(this.#stored, waiting, summary))) {
        await this.#catchUp();
        return false;
      }
      this.#stored += waiting.length;
      this.failure = null;
    } catch (error) {
      this.failure = error?.name === "QuotaExceededError" ? "full" : "blocked";
    }
    return true;
  }

  async #catchUp() {
    const missed = await this.#store.read(this.id, this.#stored);
    if (!missed) {
      if (this.#stored) this.#becomeCopy("deleted");
      return;
    }
    for (const event of missed) {
      if (this.#stored === this.#log.length) this.#apply([event]);
      else if (this.#log[this.#stored].id !== event.id) return this.#becomeCopy(this.failure);
      this.#stored++;
    }
  }

  // The stored log is gone, or has gone another way, so this one is to be stored beside it.
  #becomeCopy(failure) {
    this.id = newId();
    this.#stored = 0;
    this.failure = failure;
  }

  #apply(events) {
    this.#state = events.reduce(applied, this.#state);
    for (const event of events) this.#log.push(event);
  }
}
