// The form that changes one word's cells.

import { find } from "./dom.js";

const TEXT_CELLS = ["deprel", "upos", "xpos", "lemma", "feats"];

export class Editor {
  #form;
  #word;

  // `change` gets a request, such as { word: 3, cells: { head: 2 } }.
  constructor(form, change, close) {
    this.#form = form;
    const set = (cells) => change({ word: this.#word.id, cells });
    form.onsubmit = (event) => {
      event.preventDefault();
      const cells = this.#changedCells();
      if (Object.keys(cells).length) set(cells);
      else close();
    };
    find(".root", form).onclick = () => set({ head: 0 });
    find(".confirm", form).onclick = () =>
      set({ head: this.#word.head, deprel: this.#word.deprel });
    find(".release", form).onclick = () => change({ word: this.#word.id, release: true });
    find(".close", form).onclick = close;
    for (const input of form.querySelectorAll("input")) prepare(input);
  }

  // Without a word, the form is hidden.
  show(word, words, isCorrected) {
    const form = this.#form;
    this.#word = word;
    form.hidden = !word;
    if (!word) return;
    find(".chosen", form).textContent = word.form;
    const others = words.filter((other) => other !== word);
    const heads = others.map(({ id, form }) => new Option(`${id} ${form}`, id));
    form.elements.head.replaceChildren(new Option("0 (the root)", 0), ...heads);
    form.elements.head.value = word.head ?? "";
    for (const cell of TEXT_CELLS) {
      form.elements[cell].value = form.elements[cell].placeholder = word[cell] ?? "_";
    }
    find(".root", form).hidden = word.head === 0;
    find(".confirm", form).hidden = word.head === null || !word.deprel;
    find(".release", form).hidden = !isCorrected;
  }

  #changedCells() {
    const values = ["head", ...TEXT_CELLS].map((cell) => {
      const field = this.#form.elements[cell];
      return [cell, field.value.trim() || (cell === "head" || field.list ? null : "_")];
    });
    return Object.fromEntries(
      values.filter(([cell, value]) => value && value !== String(this.#word[cell] ?? "_")),
    );
  }
}

function prepare(input) {
  Object.assign(input, { autocomplete: "off", autocapitalize: "off", spellcheck: false });
  if (!input.hasAttribute("list")) return;
  // A list offers only the labels that match the field, so the old one makes way.
  input.onfocus = () => {
    if (input.value === input.placeholder) input.value = "";
  };
  input.onblur = () => {
    input.value ||= input.placeholder;
  };
}
