// The form that changes one word: its cells, its entity, its token, and the boundaries beside it.

import { directionOf, isolated } from "./direction.js";
import { find } from "./dom.js";
import { entityEdits, showEntity } from "./entity.js";

const TEXT_CELLS = ["deprel", "upos", "xpos", "lemma", "feats"];
const MOST_CUTS = 300;
const LETTERS = new Intl.Segmenter();

export class Editor {
  #form;
  #word;
  #labels;
  #touched = new Set(); // the names of the fields that the user has filled

  // `edit` gets a list of edits, as in page_schema.py.
  constructor(form, edit, close) {
    this.#form = form;
    const after = (type, more) =>
      edit([...this.edits(), { type, word: this.#tokenStart, ...more }]);
    const actions = {
      root: () => edit(this.edits({ head: 0 })),
      confirm: () =>
        edit(this.edits({ head: this.#word.head, deprel: this.#word.deprel, ...this.#cells() })),
      release: () => edit([{ type: "release", word: this.#word.id }]),
      "split-token": () => after("split-token", { at: Number(form.elements.cut.value) }),
      "join-tokens": () => after("join-tokens"),
      "split-sentence": () => after("split-sentence"),
      close,
    };
    for (const [name, action] of Object.entries(actions)) find(`.${name}`, form).onclick = action;
    form.onsubmit = (event) => {
      event.preventDefault();
      if (this.edits().length) edit(this.edits());
      else close();
    };
    form.oninput = ({ target }) => {
      this.#touched.add(target.name);
      if (target.name === "token") this.#offerCuts();
    };
    form.addEventListener("focusin", () => offerLabels(this.#labels));
    for (const input of form.querySelectorAll("input")) prepare(input);
  }

  get #tokenStart() {
    return this.#word.token.words[0];
  }

  // Without a word, the form is hidden. What was typed stays while it is the same word.
  show(word, words, labels) {
    const [form, fields] = [this.#form, this.#form.elements];
    if (word?.id !== this.#word?.id || word?.form !== this.#word?.form) this.#touched.clear();
    this.#word = word;
    this.#labels = labels;
    form.hidden = !word;
    if (!word) return;
    offerLabels(labels);
    find(".chosen", form).textContent = word.form;
    const typedHead = fields.head.value;
    const others = words.filter((other) => other !== word);
    const heads = others.map(({ id, form }) => new Option(`${id} ${isolated(form)}`, id));
    fields.head.replaceChildren(new Option("0 (the root)", 0), ...heads);
    fields.head.value = this.#touched.has("head") ? typedHead : (word.head ?? "");
    const ids = word.token.words;
    const values = {
      ...Object.fromEntries(TEXT_CELLS.map((cell) => [cell, word[cell] ?? "_"])),
      token: word.token.form,
      words: ids.length > 1 ? ids.map((id) => words[id - 1].form).join(" ") : "",
    };
    for (const [name, value] of Object.entries(values)) {
      fields[name].defaultValue = value;
      if (name !== "words") fields[name].placeholder = value;
      if (!this.#touched.has(name)) fields[name].value = value;
    }
    showEntity(fields, word, words, this.#touched);
    this.#offerCuts();
    find(".root", form).hidden = word.head === 0;
    find(".confirm", form).hidden = word.head === null || !word.deprel;
    find(".release", form).hidden = !word.marked.length;
    find(".join-tokens", form).hidden = ids.at(-1) === words.length;
    find(".split-sentence", form).hidden = ids[0] === 1;
  }

  // All that has been typed, as edits, with these cells besides.
  edits(more = {}) {
    if (!this.#word) return [];
    const { token, words } = this.#form.elements;
    const [word, cells] = [this.#word.id, { ...this.#cells(), ...more }];
    const isRewritten = [token, words].some((field) => field.value.trim() !== field.defaultValue);
    const forms = words.value.split(/\s+/).filter(Boolean);
    return [
      ...(Object.keys(cells).length ? [{ type: "cells", word, cells }] : []),
      ...entityEdits(this.#form.elements, this.#word, this.#touched),
      ...(isRewritten ? [{ type: "token", word, form: token.value, words: forms }] : []),
    ];
  }

  // A cell that is typed counts as the user's, even if the model had it so.
  #cells() {
    const touched = ["head", ...TEXT_CELLS].filter((cell) => this.#touched.has(cell));
    const values = touched.map((cell) => {
      const field = this.#form.elements[cell];
      return [cell, field.value.trim() || (cell === "head" || field.list ? null : "_")];
    });
    return Object.fromEntries(values.filter(([, value]) => value));
  }

  // Each place between two letters of the token. Its value counts code points, as Python does.
  #offerCuts() {
    const { token, cut } = this.#form.elements;
    const form = token.value.normalize("NFC").trim().replace(/\s+/g, " ");
    const places = [...LETTERS.segment(form)].slice(1, MOST_CUTS).map(({ index }) => index);
    const options = places
      .filter((index) => form[index - 1] !== " ")
      .map((index) => {
        const [left, right] = [form.slice(0, index), form.slice(index)];
        const isLikely = /[^\p{L}\p{M}\p{N}]/u.test(right[0]);
        return [new Option(`${left} | ${right.trim()}`, [...left].length), isLikely];
      });
    cut.replaceChildren(...options.map(([option]) => option));
    cut.selectedIndex = Math.max(
      options.findLastIndex(([, isLikely]) => isLikely),
      0,
    );
    cut.dir = directionOf(form);
    find(".cutting", this.#form).hidden = !options.length;
  }
}

let offered;

// The lists are shared by all forms, and hold the labels of the language of the one in use.
function offerLabels(labels) {
  if (labels === offered) return;
  offered = labels;
  for (const cell of ["deprel", "upos", "xpos", "entities"]) {
    find(`#${cell}-labels`).replaceChildren(
      ...(labels[cell] ?? []).map((label) => new Option(label)),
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
