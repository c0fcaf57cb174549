// The list of cards: which sentences are shown, and in what order.

import { lackingDoubt, measureDoubt } from "./actions.js";
import { Card } from "./card.js";
import { find } from "./dom.js";
import { allFinished, reporting, runJob } from "./notices.js";
import { matcher } from "./search.js";
import { library } from "./tab.js";

const AT_ONCE = 10;
const cards = new Map();
// By a record's id, its sort key or, if it is filtered out, null. Each is settled once, so that
// a card does not jump away when it is corrected or checked.
const keys = new Map();

let listed = {}; // the work on screen, with its settings and latest step
let shown = [];
let limit = AT_ONCE;

function settleKeys(work) {
  const matches = matcher(find("#find").value, find("#filter").value);
  const byDoubt = find("#order").value === "doubt";
  const halves = work.last?.replacements[0]?.added ?? [];
  const isSplitSince = halves.length === 2 && keys.has(halves[0].id);
  for (const [index, record] of work.records.entries()) {
    if (keys.has(record.id)) continue;
    const isSecondHalf = isSplitSince && halves[1] === record;
    const own = matches(record, index) ? (byDoubt ? -(work.doubtOf(record) ?? 0) : 0) : null;
    keys.set(record.id, isSecondHalf ? keys.get(halves[0].id) : own);
  }
}

// Cards that are in place are not moved, since that would take the focus from them.
function place(elements) {
  const list = find("#sentences");
  for (const child of [...list.children]) if (!elements.includes(child)) child.remove();
  for (const [n, element] of elements.entries()) {
    if (list.children[n] !== element) list.insertBefore(element, list.children[n] ?? null);
  }
}

function fill() {
  const work = library.current;
  if (work) settleKeys(work);
  const order = [...(work?.records.entries() ?? [])]
    .filter(([, { id }]) => keys.get(id) !== null)
    .sort(([, a], [, b]) => keys.get(a.id) - keys.get(b.id));
  shown = order.slice(0, limit).map(([index, record]) => {
    if (!cards.has(record.id)) cards.set(record.id, new Card(work));
    cards.get(record.id).update(record, index);
    return cards.get(record.id);
  });
  place(shown.map(({ element }) => element));
  find("#more").hidden = order.length <= limit;
  find("#none").hidden = order.length > 0 || !work;
}

export function arrange(count = AT_ONCE) {
  limit = count;
  keys.clear();
  fill();
}

export const shownCount = () => limit;

export const sort = reporting(async (count) => {
  const work = library.current;
  try {
    if (find("#order").value !== "doubt") return;
    await allFinished();
    if (lackingDoubt(work).length) {
      await runJob("Comparing with the model…", (job) => measureDoubt(work, job));
    }
  } catch (error) {
    find("#order").value = "given";
    throw error;
  } finally {
    arrange(count);
  }
});

// On a small screen, the form may fill all that is in view.
async function revealFirst() {
  const [card] = shown;
  await card?.loaded;
  find("#summary").scrollIntoView({ block: "nearest" });
  card?.reveal();
}

function revealUndone({ verb, replacements }, hadFocus) {
  if (verb === "did" || replacements.length !== 1) return;
  const card = cards.get(replacements[0].added[0].id);
  if (!shown.includes(card)) return;
  card.element.scrollIntoView({ block: "nearest" });
  if (hadFocus && document.activeElement === document.body) card.focus();
}

function follow() {
  const work = library.current;
  const before = listed;
  listed = { work, model: work?.settings.model, last: work?.last };
  if (work !== before.work) {
    cards.clear();
    find("#find").value = "";
    find("#filter").value = "all";
    limit = AT_ONCE;
  }
  if (work !== before.work || listed.model !== before.model) {
    keys.clear();
    // A treebank has no doubt to sort by until it is compared with this model.
    if (work && lackingDoubt(work).length) find("#order").value = "given";
  }
  const hadFocus = find("#sentences").contains(document.activeElement);
  fill();
  if (work !== before.work) revealFirst();
  else if (work?.last && work.last !== before.last) revealUndone(work.last, hadFocus);
}

library.watch(follow);
find("#view").onchange = () => {
  for (const card of cards.values()) card.render();
};
find("#order").onchange = () => sort();
find("#find").oninput = find("#filter").onchange = () => arrange();
find("#more").onclick = () => {
  const count = shown.length;
  limit += AT_ONCE;
  fill();
  shown[count].focus();
};
