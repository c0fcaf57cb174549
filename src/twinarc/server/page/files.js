// The files that a work is downloaded as. Each holds the trees that are on screen, and its name
// says where they come from. No DOM.

import { entriesOf } from "./actions.js";
import { inBatches } from "./api.js";
import { cleaned } from "./conllu.js";
import { isChanged } from "./work.js";

const ENDINGS = { clean: "clean.conllu" };

// Such as notes.en.corrected.sentence-3.conllu. A treebank that is as it was keeps its name.
export function fileName({ source, settings }, records, ...endings) {
  const stem = source.name.replace(/\.[^.]*$/, "") || "parsed";
  const model = records.some(({ entry }) => !entry.as_is) && settings.model;
  const labels = [model, records.some(isChanged) && "corrected"];
  const added = labels.filter((label) => !stem.split(".").slice(1).includes(label));
  return [stem, ...added, ...endings].filter(Boolean).join(".");
}

export const needsServer = (format) => format === "json" || format === "mrp";

async function contents(entries, settings, format, job) {
  if (format === "conllu") return entries.map(({ conllu }) => conllu);
  if (format === "clean") return entries.map(({ conllu }) => cleaned(conllu));
  const items = await inBatches(entries, settings, format, job);
  if (format === "mrp") return items;
  const lines = items.map((item) => JSON.stringify(item)).join(",\n");
  return [`{"model": ${JSON.stringify(settings.model)}, "sentences": [\n`, lines, "\n]}\n"];
}

// Gives all sentences to `deliver(name, parts)`, as "conllu", "clean", "json" or "mrp".
export async function downloadAll(work, format, deliver, job) {
  await work.settled();
  const { records, settings, stamp } = work;
  const name = fileName(
    work,
    records,
    !settings.complete && "unfinished",
    ENDINGS[format] ?? format,
  );
  deliver(name, await contents(entriesOf(records), settings, format, job));
  if (format !== "mrp") await work.noteDownload(stamp); // MRP holds no trees
}
