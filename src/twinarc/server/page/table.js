// A sentence's table. The arc comes first, so that a phone shows it without scrolling.

import { make, percent } from "./dom.js";

const COLUMNS = [
  "id",
  "form",
  "head",
  "deprel",
  "confidence",
  "upos",
  "lemma",
  "xpos",
  "feats",
  "deps",
];

// `changed` has the words to highlight, and `suggested` the model's other cells for each word.
export function fillTable(table, { words, changed, corrected, suggested, choose, change }) {
  const isUsed = (name) =>
    words.some((word) => word[name] !== null) || suggested.some((cells) => name in cells);
  const columns = COLUMNS.filter(isUsed);

  function content(word, name) {
    if (name === "form") return [make("button", { onclick: () => choose(word.id) }, word.form)];
    if (name === "confidence") return [word.confidence === null ? "" : percent(word.confidence)];
    const own = String(word[name] ?? "_");
    const others = suggested[word.id - 1] ?? {};
    if (!(name in others)) return [own];
    // The model's relation is that of its own head, so the two are taken together.
    const taken = name === "deprel" || name === "head" ? ["head", "deprel"] : [name];
    const cells = Object.fromEntries(Object.entries(others).filter(([n]) => taken.includes(n)));
    const onclick = () => change({ word: word.id, cells });
    const properties = { className: "suggestion", title: "Take the model's value", onclick };
    return [own, make("button", properties, `model: ${others[name] ?? "_"}`)];
  }

  const rows = words.map((word) => {
    const cells = columns.map((name) => {
      const marked = corrected.some(([id, cell]) => id === word.id && cell === name);
      return make("td", { className: marked ? "corrected" : "" }, ...content(word, name));
    });
    return make("tr", { className: changed.includes(word) ? "changed" : "" }, ...cells);
  });
  const headings = columns.map((name) => make("th", {}, name.toUpperCase()));
  table.tHead.replaceChildren(make("tr", {}, ...headings));
  table.tBodies[0].replaceChildren(...rows);
}
