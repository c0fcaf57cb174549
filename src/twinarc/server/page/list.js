// The list of cards: which sentences are shown, and in what order.

import { Card } from "./card.js";
import { find } from "./dom.js";
import { events, work } from "./work.js";

const AT_ONCE = 10;
const cards = new Map();

let order = [];
let limit = AT_ONCE;

function cardFor(index) {
  if (!cards.has(index)) cards.set(index, new Card(index));
  return cards.get(index);
}

function matches(wanted, index) {
  if (/^#\d+$/.test(wanted)) return index + 1 >= Number(wanted.slice(1));
  const { text, id } = work.records[index].entry;
  return `${text}\n${id ?? ""}`.toLowerCase().includes(wanted);
}

// Cards that are in place are not moved, since that would take the focus from them.
function fill() {
  const list = find("#sentences");
  const elements = order.slice(0, limit).map((index) => cardFor(index).element);
  const inPlace = [...list.children].every((child, place) => child === elements[place]);
  if (inPlace) list.append(...elements.slice(list.children.length));
  else list.replaceChildren(...elements);
  find("#more").hidden = order.length <= limit;
  find("#none").hidden = order.length > 0 || !work;
}

// The order is fixed here, so that a card does not jump away when it is corrected.
export function arrange() {
  const wanted = find("#find").value.trim().toLowerCase();
  order = [...(work?.records.keys() ?? [])].filter((index) => matches(wanted, index));
  if (find("#order").value === "doubt") {
    order.sort((a, b) => work.records[b].entry.doubt - work.records[a].entry.doubt);
  }
  fill();
}

export function discardCards() {
  for (const card of cards.values()) card.retire();
  cards.clear();
}

export function restart(count = AT_ONCE) {
  limit = count;
  arrange();
}

export const shownCount = () => limit;

export function showMore() {
  limit += AT_ONCE;
  fill();
  find("h2", cards.get(order[limit - AT_ONCE]).element).focus();
}

export function redraw() {
  for (const card of cards.values()) card.render();
}

// On a small screen, the form may fill all that is in view.
export async function revealFirst() {
  const card = cards.get(order[0]);
  await card?.loaded;
  find("#summary").scrollIntoView({ block: "nearest" });
  card?.element.scrollIntoView({ block: "nearest" });
}

events.addEventListener("commit", () => {
  for (const card of cards.values()) card.hideOutcome();
});
events.addEventListener("undo", ({ detail: index }) => {
  const card = cards.get(index);
  card?.hideOutcome();
  card?.load();
  card?.element.scrollIntoView({ block: "nearest" });
});
