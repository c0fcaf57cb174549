// The list of saved work, and the warning that some work is not saved.

import { Refusal } from "./api.js";
import { find, make } from "./dom.js";
import { downloadWork } from "./downloads.js";
import { modelsLoaded } from "./models.js";
import { reporting, say, stopJob } from "./notices.js";
import { library, whenChanged, whenSwitched } from "./tab.js";
import { counted, listed, quoted } from "./wording.js";

const DATE = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const FAILURES = {
  full: "This browser's storage is full. Delete some saved work, or download this.",
  blocked: "This browser does not let the page store anything. Download it before you leave.",
  deleted: "It was deleted in another tab.",
};

let listing = 0; // counts requests for the list, so that a late answer is passed over
let drawn; // the list that is on screen

const openSaved = reporting(async (id) => {
  await modelsLoaded();
  const work = await library.find(id);
  if (!work) throw new Refusal("That work has been deleted in another tab.");
  if (work !== library.current) stopJob();
  library.show(work);
  find("#status").focus();
});

const remove = reporting(async (summaries, question) => {
  if (question && !confirm(question)) return;
  if (summaries.some(({ id }) => id === library.current?.id)) stopJob();
  const spared = await library.remove(summaries);
  find("#saved summary").focus();
  if (spared.length) {
    const names = listed(spared.map(({ name }) => quoted(name)));
    throw new Refusal(`${names} has just been changed, so it was not deleted.`);
  }
});

function row(summary) {
  const { id, name, modified, sentences, changed, downloaded, failure, isCurrent } = summary;
  const facts = [
    DATE.format(modified),
    counted(sentences, "sentence") + (changed ? `, ${changed.toLocaleString("en")} changed` : ""),
    downloaded ? "downloaded" : "not downloaded",
    failure && "not saved",
    isCurrent && "open here",
  ];
  const question = !downloaded && `${quoted(name)} has not been downloaded. Delete it for good?`;
  const opening = { className: "name", onclick: () => openSaved(id) };
  const deleting = { ariaLabel: `Delete ${name}`, onclick: () => remove([summary], question) };
  const item = make(
    "li",
    { className: "row" },
    make("button", opening, make("bdi", {}, name)),
    make("span", { className: "faint" }, facts.filter(Boolean).join(" · ")),
    make("button", { className: "last", ...deleting }, "Delete"),
  );
  item.dataset.id = id;
  return item;
}

async function drawList() {
  const own = ++listing;
  const found = await library.list();
  const summaries = found.map((each) => ({ ...each, isCurrent: each.id === library.current?.id }));
  if (own !== listing || JSON.stringify(summaries) === drawn) return;
  drawn = JSON.stringify(summaries);
  find("#saved").hidden = !summaries.length;
  find("#saved-count").textContent = summaries.length;
  const focused = document.activeElement.closest("#works li")?.dataset.id;
  const rows = summaries.map(row);
  find("#works").replaceChildren(...rows);
  rows.find((item) => item.dataset.id === focused)?.firstChild.focus();

  const spare = summaries.filter(
    (each) => !each.isCurrent && (each.downloaded || !each.hasHistory),
  );
  const question = `Delete ${counted(spare.length, "piece")} of work that you have downloaded or never changed?`;
  find("#tidy").hidden = spare.length < 2;
  find("#tidy").onclick = () => remove(spare, question);
}

function warnOfUnsaved() {
  const [work] = library.unsaved.filter(({ failure }) => failure);
  find("#unsaved").hidden = !work;
  const message = work
    ? `${quoted(work.summary.name)} is not saved. ${FAILURES[work.failure]}`
    : "";
  if (find("#risk").textContent !== message) find("#risk").textContent = message;
  find("#rescue").onclick = reporting(() => downloadWork(work, "conllu"));
}

library.watch(drawList);
library.watch(warnOfUnsaved);
whenSwitched((work) => {
  find("#saved").open = !work;
});
// Once there is something to lose, the browser is asked not to evict it when the disk fills.
whenChanged(
  (work) => Boolean(work.undoable),
  (work) => work?.undoable && navigator.storage?.persist().catch(() => {}),
);
find("#save-again").onclick = () => library.saveAll({ deletedToo: true });
find("#clear").onclick = () => {
  const work = library.current;
  stopJob();
  library.show(null);
  say(`Cleared the page. ${quoted(work.summary.name)} is under Saved work.`, () =>
    openSaved(work.id),
  );
  find("#text").focus();
};
