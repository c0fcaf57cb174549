// Where a source comes from: the text area, the file picker, or a drop. A file's text never
// enters the text area, so what was typed there stays.

import { open } from "./actions.js";
import { MAX_BYTES, Refusal } from "./api.js";
import { directionOf } from "./direction.js";
import { find } from "./dom.js";
import { chosenSettings, modelsLoaded } from "./models.js";
import { reporting, runJob } from "./notices.js";
import { library } from "./tab.js";

const TOO_LARGE = "is over the limit of 4 MiB. Split it, or use the command twinarc parse.";
const LONGEST_PASTE = 100_000; // in characters
const ARCHIVE = /\.(gz|tgz|bz2|xz|zst|zip|tar|7z)$/i;
const DOCUMENT = /\.(pdf|docx?|odt|rtf|xlsx?|pptx?|epub)$/i;

const area = find("#text");

function followDirection() {
  area.dir = directionOf(area.value);
}

export function showText(text) {
  area.value = text;
  followDirection();
}

async function openBytes(name, bytes) {
  await modelsLoaded();
  const source = { name, bytes, input: find("#input").value };
  await runJob(`Reading ${name || "the text"}…`, (job) =>
    open(library, source, chosenSettings(), job).catch((error) => {
      throw error.name === "AbortError" ? error : Object.assign(error, { file: name });
    }),
  );
}

const openText = reporting(async (name, text) => {
  const bytes = new TextEncoder().encode(text);
  if (bytes.length > MAX_BYTES) throw new Refusal(`The text ${TOO_LARGE}`);
  await openBytes(name, bytes);
});

function parseText() {
  if (!area.value.trim()) showText(area.placeholder);
  openText("", area.value);
}

function fileProblem({ name, size }) {
  if (ARCHIVE.test(name)) return "is compressed. Unpack it, and open the file inside.";
  if (DOCUMENT.test(name)) return "is not plain text. Copy its text, or save it as a .txt file.";
  if (size > MAX_BYTES) return TOO_LARGE;
  return size ? null : "is empty. Choose a file with text in it.";
}

const openFiles = reporting(async (files, isFolder) => {
  if (files.length > 1) throw new Refusal(`That is ${files.length} files. Open one at a time.`);
  const [file] = files;
  const refusal = (message) => Object.assign(new Refusal(message), { file: file.name });
  if (isFolder) throw refusal("this is a folder. Open one of the files in it.");
  if (fileProblem(file)) throw refusal(`this file ${fileProblem(file)}`);
  const bytes = await file.arrayBuffer().catch(() => {
    throw refusal("the browser cannot read it. If it is a folder, open one of the files in it.");
  });
  await openBytes(file.name, bytes);
});

find("#source").onsubmit = (event) => {
  event.preventDefault();
  parseText();
};
area.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) parseText();
};
area.oninput = followDirection;
// A text area takes many seconds to lay out megabytes, so a long paste is opened as a file is.
area.addEventListener("beforeinput", (event) => {
  if ((event.data ?? "").length <= LONGEST_PASTE) return;
  event.preventDefault();
  openText("pasted.txt", event.data);
});

find("#open").onclick = () => find("#file").click();
find("#file").onchange = ({ target }) => {
  if (target.files.length) openFiles([...target.files]);
  target.value = ""; // so that the same file can be opened again
};
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  document.body.classList.remove("dropping");
  const { files, items } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  openFiles([...files], items[0].webkitGetAsEntry()?.isDirectory);
};
area.focus();
