// Work that the first release saved: one record for each tab, in the database "twinarc".

import { mapWords, withMarks, wordsOf } from "./conllu.js";
import { finished } from "./storage.js";
import { stampOf } from "./work.js";

// Moves every such record into the library. One that cannot be stored there also stays here.
export async function migrate(library) {
  const request = indexedDB.open("twinarc");
  request.onupgradeneeded = () => request.transaction.abort(); // there is no such database
  const database = await finished(request).catch(() => null);
  if (!database) return;
  const records = (mode) => database.transaction("work", mode).objectStore("work");
  for (const key of await finished(records("readonly").getAllKeys())) {
    const saved = await finished(records("readonly").get(key));
    if (!saved || (await library.adopt(...converted(key, saved)))) {
      await finished(records("readwrite").delete(key));
    }
  }
  database.close();
}

// The work's id and events. `key` is the time at which the tab first saved, and starts the id.
// Tabs that convert a record at the same moment get the same events, and so store them once.
export function converted(key, saved) {
  const { source, history, complete, downloaded } = saved;
  const id = [
    key,
    history.length,
    saved.records.map(({ rank }) => rank).reduce((a, b) => a + b, 0),
  ];
  const recordAt = (old, index, steps) => ({
    id: String(index),
    version: `${index} ${steps}`,
    ...entriesOf(old, source),
  });

  // The history has only what each step replaced, so it is wound back from the end.
  const olds = [...saved.records];
  const steps = [];
  let { model } = saved;
  for (const [number, step] of [...history.entries()].reverse()) {
    const isEdit = step.changes.length === 1 && step.model === model;
    const added = step.changes.map(([index]) => ({
      ...recordAt(olds[index], index, number + 1),
      edited: isEdit,
    }));
    const label = isEdit
      ? `a correction in sentence ${step.changes[0][0] + 1}`
      : `parsing again with ${model}`;
    steps.unshift({ type: "step", label, settings: { model }, added });
    for (const [index, record] of step.changes) olds[index] = record;
    model = step.model;
  }

  const records = olds.map((old, index) => recordAt(old, index, 0));
  const versions = records.map(({ version }) => version);
  const events = [
    { type: "open", source, settings: { model, language: null } },
    { type: "append", records },
    ...(complete ? [{ type: "complete" }] : []),
    ...steps.map(({ added, ...step }) => {
      const replacements = added.map((record) => {
        const replacement = { versions: [versions[record.id]], added: [record] };
        versions[record.id] = record.version;
        return replacement;
      });
      return { ...step, replacements };
    }),
  ].map((event, number) => ({ ...event, id: String(number), time: Date.parse(key) }));
  if (downloaded) {
    const done = events.filter(({ type }) => type === "step");
    events.push({ type: "download", id: "download", stamp: stampOf({ done, parts: 1 }) });
  }
  return [id.join(" "), events];
}

// Corrections were listed beside the CoNLL-U, and a chosen tree was kept apart from it as `shown`.
function entriesOf({ entry, shown }, source) {
  const { conllu, corrected, as_is, spans, text, id, doubt } = entry;
  const isFromText = spans.length > 0;
  const entryOf = (conllu, cells) => ({
    conllu: mapWords(conllu, (word) => {
      const own = cells.filter(([id]) => id === word.id).map(([, cell]) => cell);
      return withMarks(word.misc, own);
    }),
    as_is,
    segmented: isFromText && source.input !== "tokens",
    language: isFromText ? null : (conllu.match(/^# lang = (.+)$/m)?.[1] ?? null),
    spans,
    text,
    id,
    marked: cells.length > 0,
    checked: false,
    doubt: as_is ? null : doubt,
  });
  if (!shown) return { entry: entryOf(conllu, corrected) };
  const before = wordsOf(conllu);
  const chosen = wordsOf(shown)
    .filter(({ head, deprel }, n) => head !== before[n].head || deprel !== before[n].deprel)
    .flatMap(({ id }) => ["head", "deprel"].map((cell) => [id, cell]));
  return { entry: entryOf(shown, [...corrected, ...chosen]), origin: entryOf(conllu, corrected) };
}
