// What a user can do to a work. Each action asks the server, and then makes one step. No DOM.
//
// A `job` has a `signal` that stops it, and is told of its progress through `report`.

import { editEntry, inBatches, openSource } from "./api.js";
import { wordsOf } from "./conllu.js";
import { editName } from "./wording.js";
import { Conflict, isChanged, newRecord } from "./work.js";

// The old work stays on screen until the new one has sentences.
export async function open(library, source, settings, job) {
  const work = library.begin(source, settings);
  for await (const { entries, done } of openSource(source, settings, job.signal)) {
    const isFirst = !work.records.length;
    await work.append(entries);
    if (isFirst && !job.signal.aborted) library.show(work);
    job.report(done);
  }
  await work.complete();
}

const formsOf = ({ entry }) => JSON.stringify(wordsOf(entry.conllu).map(({ form }) => form));

// An id for the second half of a sentence: 7 gives 7b, then 7c.
function freeId({ records }, id) {
  if (id === null) return null;
  const taken = new Set(records.map(({ entry }) => entry.id));
  const stem = id.replace(/(?<=\d)[b-z]$/, "");
  const free = [..."bcdefghijklmnopqrstuvwxyz"].find((letter) => !taken.has(stem + letter));
  return free ? stem + free : freeId({ records }, `${id}-1`);
}

// Makes edits (see page_schema.py) to the record that the user has `seen`. If that has changed
// since, in this tab or another, they are made to the new one, as long as it has the same words.
// Resolves to the forms of the words whose corrections no longer apply.
export async function editSentence(work, seen, edits) {
  for (;;) {
    const place = work.records.findIndex(({ id }) => id === seen.id);
    const record = work.records[place];
    if (!record || formsOf(record) !== formsOf(seen)) throw new Conflict();
    const removed = [record];
    const completed = edits.map((edit) => {
      if (edit.type === "split-sentence") return { ...edit, id: freeId(work, record.entry.id) };
      if (edit.type !== "join-sentences") return edit;
      if (!work.records[place + 1]) throw new Conflict();
      removed.push(work.records[place + 1]);
      return { ...edit, following: removed[1].entry };
    });
    const { entries, dropped } = await editEntry(record.entry, completed, work.settings);
    const kind = edits.every(({ type }) => type === "check") ? "check" : undefined;
    const edited = !kind || record.edited;
    const added = entries.map((entry, n) =>
      newRecord(entry, n ? { edited } : { id: seen.id, edited }),
    );
    const label = editName(edits.at(-1), wordsOf(record.entry.conllu), place + 1);
    try {
      await work.change({ label, kind, replacements: [{ removed, added }] });
      return dropped;
    } catch (error) {
      if (!(error instanceof Conflict) || removed.length > 1) throw error;
    }
  }
}

function replaceRecord(work, record, replacement, what, kind) {
  const label = `${what} sentence ${work.records.indexOf(record) + 1}`;
  return work.change({ label, kind, replacements: [{ removed: [record], added: [replacement] }] });
}

// Puts another of a sentence's trees on screen. `entry` is that of the tree of this rank.
export function chooseTree(work, record, entry, rank) {
  const { id, edited, origin = record.entry } = record;
  const chosen =
    rank > 1 ? newRecord(entry, { id, edited, origin }) : newRecord(origin, { id, edited });
  return replaceRecord(work, record, chosen, `the choice of tree ${rank} for`, "browse");
}

// The chosen tree becomes the one that the sentence's alternatives start from.
export function adoptTree(work, record) {
  const adopted = newRecord(record.entry, { id: record.id, edited: true });
  return replaceRecord(work, record, adopted, "adopting a tree for");
}

// Lets the model of `settings` decide all that no person has. A checked sentence stays, and so
// does a treebank's unless `treebankToo`.
export async function parseAll(work, settings, { label, treebankToo }, job) {
  const { records, source } = work;
  if (records.every((record) => record.entry.segmented && !isChanged(record))) {
    // Untouched text starts afresh, since another model may cut it into other sentences too.
    const added = [];
    for await (const { entries, done } of openSource(source, settings, job.signal)) {
      added.push(...entries.map((entry) => newRecord(entry)));
      job.report(done);
    }
    const replacements = [{ removed: records, added }];
    const whole = { ...settings, complete: true };
    return work.change({ label, kind: "afresh", replacements, settings: whole });
  }
  const open = records.filter(({ entry }) => !entry.checked && (treebankToo || !entry.as_is));
  const entries = await inBatches(entriesOf(open), settings, "entries", job);
  const replacements = open.map((record, n) => ({
    removed: [record],
    added: [newRecord(entries[n], { id: record.id, edited: record.edited })],
  }));
  return work.change({ label, replacements, settings });
}

export const entriesOf = (records) => records.map(({ entry }) => entry);

export const lackingDoubt = (work) =>
  work.records.filter((record) => work.doubtOf(record) === undefined);

export async function measureDoubt(work, job) {
  const [records, { settings }] = [lackingDoubt(work), work];
  const doubts = await inBatches(entriesOf(records), settings, "doubts", job);
  const pairs = records.map(({ version }, n) => [version, doubts[n]]);
  await work.noteDoubts(settings.model, pairs);
}
