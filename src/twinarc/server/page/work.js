// The work: the sentences of one text or file, with their corrections and a history for undo.
//
// A record is { entry, rank, shown }. The entry is the server's (see page_schema.py). `rank` says
// which of the sentence's trees is on screen, and from rank 2 `shown` is that tree's CoNLL-U.
// Records are replaced and never changed, so the history can share them.

import { allFinished, showFailure } from "./notices.js";
import { saveWork } from "./storage.js";

// Events: "replace" (every card is out of date), "open" (of a new source), "append" (of sentences),
// "commit" (of a step), "undo" (of the sentence in `detail`), and "update" (of any record).
export const events = new EventTarget();
export let work = null;

let saving = 0;

const announce = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));

export const recordOf = (entry) => ({ entry, rank: 1 });

export const entryOnScreen = ({ entry, shown }) => ({ ...entry, conllu: shown ?? entry.conllu });

export const isEdited = ({ entry, rank }) => entry.corrected.length > 0 || rank > 1;

export async function save() {
  saving++;
  try {
    await saveWork(work);
  } catch {
    showFailure("This browser cannot store the work, so a reload would lose it. Download it.");
  } finally {
    saving--;
  }
}

export function replaceWork(replacement) {
  work = replacement;
  announce("replace");
}

// Adds sentences to `opened`, which becomes the work with its first.
export function appendEntries(opened, entries) {
  opened.records.push(...entries.map(recordOf));
  if (work === opened) {
    announce("append");
    announce("update");
  } else {
    work = opened;
    announce("replace");
    announce("open");
  }
}

// Replaces records, given as [index, record], without a step in the history.
export function setRecords(changes) {
  for (const [index, record] of changes) work.records[index] = record;
  announce("update");
}

// Replaces records as one step that can be undone.
export function commit(changes, model = work.model) {
  const before = changes.map(([index]) => [index, work.records[index]]);
  work.history.push({ model: work.model, changes: before });
  Object.assign(work, { model, downloaded: false });
  setRecords(changes);
  announce("commit");
  return save();
}

export async function undo() {
  await allFinished();
  const step = work?.history.pop();
  if (!step) return;
  const sameModel = step.model === work.model;
  Object.assign(work, { model: step.model, downloaded: false });
  setRecords(step.changes);
  if (sameModel && step.changes.length === 1) announce("undo", step.changes[0][0]);
  else announce("replace");
  await save();
}

export const mayDiscard = () =>
  !work?.records.some(({ entry }) => entry.corrected.length) ||
  work.downloaded ||
  confirm("Your corrections have not been downloaded. Discard them?");

window.addEventListener("beforeunload", (event) => {
  if (saving) event.preventDefault();
});
