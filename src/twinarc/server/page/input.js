// Where a source comes from: the text area, the file picker, or a drop. A file's text never
// enters the text area, so what was typed there stays.

import { MAX_BYTES, Refusal } from "./api.js";
import { find } from "./dom.js";
import { reporting, showFailure } from "./notices.js";
import { open } from "./parsing.js";
import { mayDiscard } from "./work.js";

const TOO_LARGE = "is over the limit of 4 MiB. Split it, or use the command twinarc parse.";
const ARCHIVE = /\.(gz|tgz|bz2|xz|zst|zip|tar|7z)$/i;
const DOCUMENT = /\.(pdf|docx?|odt|rtf|xlsx?|pptx?|epub)$/i;
const FIRST_LETTER_IS_RTL = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;

const area = find("#text");

// dir="auto" would do this, but takes minutes over a long text.
function followDirection() {
  area.dir = FIRST_LETTER_IS_RTL.test(area.value.slice(0, 200)) ? "rtl" : "ltr";
}

export function showText(text) {
  area.value = text;
  followDirection();
}

async function openBytes(name, bytes) {
  if (mayDiscard()) await open({ name, bytes, input: find("#input").value });
}

const parseText = reporting(async () => {
  if (!area.value.trim()) showText(area.placeholder);
  const bytes = new TextEncoder().encode(area.value);
  if (bytes.length > MAX_BYTES) throw new Refusal(`The text ${TOO_LARGE}`);
  await openBytes("", bytes);
});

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
// Laying out megabytes of text takes long, and would be for nothing.
area.addEventListener("beforeinput", (event) => {
  if (new Blob([event.data ?? ""]).size <= MAX_BYTES) return;
  event.preventDefault();
  showFailure(`The text ${TOO_LARGE}`);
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
