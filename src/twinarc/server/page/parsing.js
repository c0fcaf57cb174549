// Jobs over all the sentences: opening a source, parsing again, and measuring doubt.

import { inBatches, openSource } from "./api.js";
import { find } from "./dom.js";
import { modelsLoaded, showModel } from "./models.js";
import { allFinished, runJob } from "./notices.js";
import { appendEntries, commit, recordOf, replaceWork, save, setRecords, work } from "./work.js";

// `source` is { name, input, bytes }. The old work stays until the new one has sentences.
export async function open(source) {
  await modelsLoaded();
  const model = find("#model").value;
  const opened = { source, model, records: [], history: [], complete: false, downloaded: false };
  await runJob(`Reading ${source.name || "the text"}…`, async (job) => {
    try {
      for await (const { entries, done } of openSource(source, model, job.signal)) {
        appendEntries(opened, entries);
        job.report(done);
      }
      opened.complete = true;
    } catch (error) {
      throw error.name === "AbortError" ? error : Object.assign(error, { file: source.name });
    } finally {
      if (work === opened) {
        setRecords([]);
        await save();
      }
    }
  });
}

// Lets `model` decide every cell that is not corrected, as one step that can be undone.
async function decideAgain(model, { treebankToo }) {
  await allFinished();
  await runJob(`Parsing with ${model}…`, async (job) => {
    const changes = work.records.map(({ entry }, index) => {
      const as_is = entry.as_is && !treebankToo;
      return [index, recordOf({ ...entry, as_is, doubt: null })];
    });
    const undecided = changes.map(([, record]) => record).filter(({ entry }) => !entry.as_is);
    find("#sentences").inert = true; // a correction made meanwhile would be overwritten
    try {
      const given = undecided.map(({ entry }) => entry);
      const parsed = await inBatches(given, model, "entries", job);
      for (const [place, record] of undecided.entries()) record.entry = parsed[place];
    } finally {
      find("#sentences").inert = false;
    }
    const saved = commit(changes, model);
    replaceWork(work);
    await saved;
  });
}

export const parseAgain = () => decideAgain(work.model, { treebankToo: true });

// The picker goes back if this fails, so that it never names another model than the result's.
export async function changeModel(model) {
  showModel(model);
  if (!work) return;
  const current = work;
  try {
    // Untouched text starts afresh, since another model may cut it into other words.
    if (!work.history.length && !work.records[0].entry.as_is) await open(work.source);
    else await decideAgain(model, { treebankToo: false });
  } finally {
    if (work === current && find("#model").value === model) showModel(work.model);
  }
}

// A treebank is opened without the model, so its sentences have no doubt at first.
export async function measureDoubt() {
  await allFinished();
  const waiting = [...work.records.entries()].filter(([, { entry }]) => entry.doubt === null);
  if (!waiting.length) return;
  await runJob("Comparing with the model…", async (job) => {
    const given = waiting.map(([, { entry }]) => entry);
    const measured = await inBatches(given, work.model, "entries", job);
    const changes = waiting.flatMap(([index, record], place) =>
      work.records[index] === record ? [[index, { ...record, entry: measured[place] }]] : [],
    );
    setRecords(changes);
    await save();
  });
}
