// What holds for all sentences: the summary, the downloads, the view and the size.

import { find } from "./dom.js";
import { downloadWork } from "./downloads.js";
import { fillsCells, graphsOf, isServed, tasksOf, viewingSettings } from "./models.js";
import { reporting } from "./notices.js";
import { library, whenChanged } from "./tab.js";
import { counted } from "./wording.js";

const isTreebank = ({ records }) => records.some(({ entry }) => entry.as_is);

function origin({ records, source, settings, summary }) {
  const { model, complete } = settings;
  const asIs = records.filter(({ entry }) => entry.as_is).length;
  const parts = [
    source.name && `from ${source.name}`,
    !complete && "not all of the input",
    asIs < records.length && `${asIs ? `${records.length - asIs} ` : ""}parsed by ${model}`,
    asIs && `${asIs < records.length ? "the others " : ""}as in the file`,
    asIs && (fillsCells(model) ? `compared with ${model}` : `with graphs by ${model}`),
    summary.changed && `${summary.changed.toLocaleString("en")} changed by you`,
    summary.checked && `${summary.checked.toLocaleString("en")} checked`,
  ];
  return parts.filter(Boolean).join(", ");
}

function summarise() {
  const work = library.current;
  for (const part of ["#summary", "#tools", "#help"]) find(part).hidden = !work;
  find("#unserved").hidden = !work || isServed(work.settings.model);
  if (!work) return;
  find("#unserved").textContent =
    `This work is by ${work.settings.model}, which the server lacks. Choose a model to go on.`;
  const count = counted(work.records.length, "sentence");
  if (find("#status").textContent !== count) find("#status").textContent = count;
  find("#about").textContent = origin(work);
  find("#kept").textContent =
    `${work.failure ? "Not saved" : "Saved"}, ${work.summary.downloaded ? "" : "not "}downloaded`;
  const hasTrees = tasksOf(viewingSettings(work.settings).model).includes("tree");
  find("#parse-again").hidden = !isTreebank(work) || !fillsCells(work.settings.model);
  find("#help").hidden = !isTreebank(work) && !hasTrees;
  find("#order").parentElement.hidden = !hasTrees;
}

function offerViews(work) {
  if (!work) return;
  const { model } = viewingSettings(work.settings);
  const [tasks, graphs] = [tasksOf(model), graphsOf(model)];
  const views = [
    (tasks.includes("tree") || isTreebank(work) || !graphs.length) && new Option("Tree", "ud"),
    (tasks.includes("enhanced") || isTreebank(work)) && new Option("Enhanced graph", "enhanced"),
    ...graphs.map((name) => new Option(`${name.toUpperCase()} graph`, name)),
  ].filter(Boolean);
  const chosen = find("#view").value;
  find("#view").replaceChildren(...views);
  if (views.some(({ value }) => value === chosen)) find("#view").value = chosen;
  find("#downloads [value=mrp]").hidden = !graphs.length;
}

export function resize() {
  const size = find("#size").value;
  find("#sentences").dataset.size = size;
  find("#sentences").style.setProperty("--zoom", Number(size) || 1);
}

library.watch(summarise);
whenChanged((work) => `${work.settings.model} ${isTreebank(work)}`, offerViews);
find("#size").onchange = resize;
for (const button of document.querySelectorAll("#downloads button")) {
  button.onclick = reporting(() => downloadWork(library.current, button.value));
}
resize();
