// What holds for all sentences: the summary, the view, the size, the order and the search.

import { counted, find } from "./dom.js";
import { downloadAll } from "./downloads.js";
import {
  arrange,
  discardCards,
  redraw,
  restart,
  revealFirst,
  showMore,
  shownCount,
} from "./list.js";
import { fillsCells, graphsOf, showModel, tasksOf } from "./models.js";
import { reporting, stopJob } from "./notices.js";
import { measureDoubt, parseAgain } from "./parsing.js";
import { events, isEdited, mayDiscard, replaceWork, save, undo, work } from "./work.js";

const SETTINGS = ["view", "size", "order", "find"];
const SETTINGS_KEY = "twinarc-settings";
const MOST_RESTORED = 100; // cards, each of which is a request

function origin() {
  const { records, source, model, complete } = work;
  const asIs = records.filter(({ entry }) => entry.as_is).length;
  const edited = records.filter(isEdited).length;
  const parts = [
    source.name && `from ${source.name}`,
    !complete && "not all of the input",
    asIs < records.length && `${asIs ? `${records.length - asIs} ` : ""}parsed by ${model}`,
    asIs && `${asIs < records.length ? "the others " : ""}as in the file`,
    asIs && (fillsCells(model) ? `compared with ${model}` : `with graphs by ${model}`),
    edited && `${edited.toLocaleString("en")} changed by you`,
  ];
  return parts.filter(Boolean).join(", ");
}

function summarise() {
  for (const part of ["#summary", "#tools", "#help"]) find(part).hidden = !work;
  if (!work) return;
  find("#status").textContent = counted(work.records.length, "sentence");
  find("#about").textContent = origin();
  const isTreebank = work.records.some(({ entry }) => entry.as_is);
  const hasTrees = tasksOf(work.model).includes("tree");
  find("#parse-again").hidden = !isTreebank || !fillsCells(work.model);
  find("#help").hidden = !isTreebank && !hasTrees;
  find("#order").parentElement.hidden = !hasTrees;
  find("#undo").ariaDisabled = !work.history.length;
}

function offerViews() {
  const [tasks, graphs] = [tasksOf(work.model), graphsOf(work.model)];
  const isTreebank = work.records[0].entry.as_is;
  const views = [
    (tasks.includes("tree") || isTreebank || !graphs.length) && new Option("Tree", "ud"),
    (tasks.includes("enhanced") || isTreebank) && new Option("Enhanced graph", "enhanced"),
    ...graphs.map((name) => new Option(`${name.toUpperCase()} graph`, name)),
  ].filter(Boolean);
  const chosen = find("#view").value;
  find("#view").replaceChildren(...views);
  if (views.some(({ value }) => value === chosen)) find("#view").value = chosen;
  find("#downloads [value=mrp]").hidden = !graphs.length;
}

function resize() {
  const size = find("#size").value;
  find("#sentences").dataset.size = size;
  find("#sentences").style.setProperty("--zoom", Number(size) || 1);
}

const sort = reporting(async () => {
  try {
    if (find("#order").value === "doubt") await measureDoubt();
  } catch (error) {
    find("#order").value = "given";
    throw error;
  } finally {
    restart();
  }
});

export function restoreSettings() {
  const stored = JSON.parse(sessionStorage.getItem(SETTINGS_KEY));
  if (!stored) return;
  for (const name of SETTINGS) find(`#${name}`).value = stored[name];
  resize();
  restart(Math.min(stored.count, MOST_RESTORED));
}

window.addEventListener("pagehide", () => {
  const values = Object.fromEntries(SETTINGS.map((name) => [name, find(`#${name}`).value]));
  if (work)
    sessionStorage.setItem(SETTINGS_KEY, JSON.stringify({ ...values, count: shownCount() }));
});

events.addEventListener("update", summarise);
events.addEventListener("append", arrange);
events.addEventListener("replace", () => {
  summarise();
  discardCards();
  if (work) {
    showModel(work.model);
    offerViews();
    // A treebank has no doubt to sort by until it is compared with this model.
    if (work.records.some(({ entry }) => entry.doubt === null)) find("#order").value = "given";
  }
  arrange();
});
events.addEventListener("open", () => {
  find("#find").value = "";
  restart();
  revealFirst();
});

find("#view").onchange = redraw;
find("#size").onchange = resize;
find("#order").onchange = sort;
find("#find").oninput = () => restart();
find("#more").onclick = showMore;
find("#undo").onclick = undo;
find("#parse-again").onclick = reporting(parseAgain);
find("#clear").onclick = () => {
  if (!mayDiscard()) return;
  stopJob();
  replaceWork(null);
  save();
};
for (const button of document.querySelectorAll("#downloads button")) {
  button.onclick = reporting(() => downloadAll(button.value));
}
document.addEventListener("keydown", (event) => {
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
  if (isUndo && !event.target.matches("input, textarea")) undo();
});
resize();
