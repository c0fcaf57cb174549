// A sentence's table. The arc comes first, so that a phone shows it without scrolling.

import { make } from "./dom.js";
import { percent } from "./wording.js";

const COLUMNS = [
  "id",
  "form",
  "head",
  "deprel",
  "confidence",
  "upos",
  "lemma",
  "ner",
  "xpos",
  "feats",
  "deps",
];

// For each word, `changes` has the old values of the cells that differ, or null if it is new, and
// `suggested` has the model's other cells.
export function fillTable(table, { words, changes, suggested, choose, correct }) {
  const isUsed = (name) =>
    words.some((word) => word[name] !== null) || suggested.some((cells) => name in cells);
  const columns = COLUMNS.filter(isUsed);

  function content(word, name) {
    if (name === "form")
      return [make("button", { dir: "auto", onclick: () => choose(word.id) }, word.form)];
    if (name === "confidence") return [word.confidence === null ? "" : percent(word.confidence)];
    const own = make("bdi", {}, String(word[name] ?? "_"));
    const others = suggested[word.id - 1] ?? {};
    if (!(name in others)) return [own];
    // The model's relation is that of its own head, so the two are taken together.
    const taken = name === "deprel" || name === "head" ? ["head", "deprel"] : [name];
    const cells = Object.fromEntries(Object.entries(others).filter(([n]) => taken.includes(n)));
    const onclick = () => correct(word.id, cells);
    const properties = { className: "suggestion", title: "Take the model's value", onclick };
    return [own, make("button", properties, "model: ", make("bdi", {}, others[name] ?? "_"))];
  }

  const rows = words.map((word, n) => {
    const old = changes[n] === undefined ? {} : changes[n];
    const cells = columns.map((name) => {
      const cell = make("td", {}, ...content(word, name));
      cell.classList.toggle("corrected", word.marked.includes(name));
      cell.classList.toggle("changed", !old || name in old);
      if (old && name in old) cell.dataset.was = old[name] ?? "_";
      return cell;
    });
    return make("tr", {}, ...cells);
  });
  const headings = columns.map((name) => make("th", {}, name.toUpperCase()));
  table.tHead.replaceChildren(make("tr", {}, ...headings));
  table.tBodies[0].replaceChildren(...rows);
}
