// Downloads. Each holds the trees that are on screen, and its name says where they come from.

import { inBatches } from "./api.js";
import { make } from "./dom.js";
import { allFinished, runJob } from "./notices.js";
import { entryOnScreen, isEdited, save, work } from "./work.js";

// Such as notes.en.corrected.sentence-3.conllu. A treebank that is as it was keeps its name.
function fileName(records, ...endings) {
  const stem = work.source.name.replace(/\.[^.]*$/, "") || "parsed";
  const model = records.some(({ entry }) => !entry.as_is) && work.model;
  const corrected = records.some(isEdited) && !stem.endsWith(".corrected") && "corrected";
  return [stem, model, corrected, ...endings].filter(Boolean).join(".");
}

function download(name, parts) {
  // With no type of its own, a browser adds no extension to the name.
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadSentence(index, ending, content) {
  const record = work.records[index];
  const tree = record.rank > 1 && `tree-${record.rank}`;
  download(fileName([{ ...record, rank: 1 }], `sentence-${index + 1}`, tree, ending), [content]);
}

async function contents(format) {
  const entries = work.records.map(entryOnScreen);
  if (format === "conllu") return entries.map(({ conllu }) => conllu);
  const { model } = work;
  const items = await runJob("Writing…", (job) => inBatches(entries, model, format, job));
  if (format === "mrp") return items;
  const lines = items.map((item) => JSON.stringify(item)).join(",\n");
  return [`{"model": ${JSON.stringify(model)}, "sentences": [\n`, lines, "\n]}\n"];
}

export async function downloadAll(format) {
  await allFinished();
  const name = fileName(work.records, !work.complete && "unfinished", format);
  download(name, await contents(format));
  work.downloaded ||= format !== "mrp"; // which holds no trees
  await save();
}
