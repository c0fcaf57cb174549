// Handing files to the browser.

import { make } from "./dom.js";
import { downloadAll, fileName, needsServer } from "./files.js";
import { allFinished, runJob } from "./notices.js";

function deliver(name, parts) {
  // With no type of its own, a browser adds no extension to the name.
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadSentence(work, record, rank, ending, content) {
  const number = work.records.findIndex(({ id }) => id === record.id) + 1;
  const endings = [`sentence-${number}`, rank > 1 && `tree-${rank}`, ending];
  deliver(fileName(work, [{ ...record, entry: record.origin ?? record.entry }], ...endings), [
    content,
  ]);
}

export async function downloadWork(work, format) {
  await allFinished();
  if (needsServer(format))
    await runJob("Writing…", (job) => downloadAll(work, format, deliver, job));
  else await downloadAll(work, format, deliver);
}
