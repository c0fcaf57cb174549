// One sentence on the page. Only a sentence that is shown asks for its trees and drawings, so a
// long file costs no more than what is looked at.

import { adoptTree, chooseTree, editSentence } from "./actions.js";
import { describeSentence, Refusal } from "./api.js";
import { find } from "./dom.js";
import { downloadSentence } from "./downloads.js";
import { Drawing } from "./drawing.js";
import { Editor } from "./editor.js";
import { Heading } from "./heading.js";
import { undo } from "./history.js";
import { viewingSettings } from "./models.js";
import { oldCells, showOutcome, showSteps, showWarnings } from "./notes.js";
import { say, tracked } from "./notices.js";
import { fillTable } from "./table.js";
import { arcName, capitalised, listed, quoted } from "./wording.js";

const TREE_VIEWS = ["ud", "enhanced"];

export class Card {
  element = find("#sentence").content.firstElementChild.cloneNode(true);
  loaded = Promise.resolve();
  #work;
  #number;
  #wanted; // the record, and the settings that it is to be described with
  #record; // the one on screen
  #described; // the server's reply: see Card in page_schema.py
  #chosen = null;
  #isSent = false; // whether the chosen word's edit is on its way, so that a click starts another
  #queue = Promise.resolve();
  #waiting = 0;
  #heading = new Heading(this.element, (edits) => this.#edit(edits, { closes: false }));
  #drawing = new Drawing(this.#part(".drawing"), (id) => this.#choose(id));
  #editor = new Editor(
    this.#part(".editor"),
    (edits) => this.#edit(edits),
    () => this.#close(),
  );

  constructor(work) {
    this.#work = work;
    const download = (ending, content) =>
      downloadSentence(work, this.#record, this.#described.rank, ending, content);
    const afterTyped = (type) => this.#edit([...this.#editor.edits(), { type }]);
    const actions = {
      previous: () => this.#step(-1),
      next: () => this.#step(1),
      adopt: () => this.#act(() => adoptTree(work, this.#record), { closes: true }),
      again: () => afterTyped("use-model"),
      "join-sentences": () => afterTyped("join-sentences"),
      undo: () => undo(),
      understood: () => {
        this.#hideChanges();
        this.#drawing.focus();
      },
      tabulate: () => this.#showTable(this.#part(".table").hidden),
      conllu: () => download("conllu", this.#record.entry.conllu),
      svg: () => download(`${this.#view}.svg`, this.#picture),
    };
    for (const [name, action] of Object.entries(actions)) this.#part(`.${name}`).onclick = action;
    this.element.onkeydown = ({ key }) => {
      if (key === "Escape" && this.#chosen) this.#close();
    };
  }

  #part(selector) {
    return find(selector, this.element);
  }

  get #option() {
    return this.#described.options[this.#described.rank - 1];
  }

  // The view that is chosen for all, unless this sentence lacks it.
  get #view() {
    const views = Object.keys(this.#option.drawings);
    return [find("#view").value, "ud", views[0]].find((view) => views.includes(view));
  }

  get #picture() {
    const changes = this.#view === "ud" && this.#described.changes?.drawing;
    return changes || this.#option.drawings[this.#view];
  }

  focus() {
    this.#part("h2").focus();
  }

  // A card may be taller than the screen, and then its words matter most.
  reveal() {
    this.element.scrollIntoView({ block: "nearest" });
    this.#drawing.reveal(1);
  }

  // Follows the work, in which this sentence is now `record`, at `index`.
  update(record, index) {
    const settings = viewingSettings(this.#work.settings);
    const [before, number] = [this.#wanted, this.#number];
    const hasSameModel =
      before?.settings.model === settings.model && before.settings.language === settings.language;
    const previous = this.#work.previousOf(record);
    this.#number = index + 1;
    this.#part(".join-sentences").hidden = this.#number === this.#work.records.length;
    if (record !== before?.record || number !== this.#number) {
      this.#heading.showEntry(record.entry, this.#number);
    }
    if (hasSameModel && record === before.record) {
      if (!previous.length) this.#hideChanges();
      if (number !== this.#number) this.render();
      return;
    }
    const wanted = { record, settings };
    this.#wanted = wanted;
    const rank = hasSameModel && !previous.length ? this.#knownRank(record) : 0;
    if (rank) this.#show(record, { ...this.#described, rank, changes: null });
    else this.loaded = this.#load(wanted, previous);
  }

  // Another of the trees that the card has needs no request.
  #knownRank({ entry, origin = entry }) {
    const options = this.#described?.options ?? [];
    if (
      options[0]?.entry.conllu !== origin.conllu ||
      this.#record.entry.language !== entry.language
    )
      return 0;
    return options.findIndex((option) => option.entry.conllu === entry.conllu) + 1;
  }

  // A reply is passed over if the sentence has changed again meanwhile.
  #load(wanted, previous) {
    const load = async () => {
      if (wanted !== this.#wanted) return;
      try {
        const described = await describeSentence(wanted.record, previous, wanted.settings);
        if (wanted !== this.#wanted) return;
        const isLatest = this.#work.previousOf(wanted.record).length > 0;
        this.#show(wanted.record, isLatest ? described : { ...described, changes: null });
      } catch (error) {
        if (wanted !== this.#wanted) return;
        this.#described = null; // an old tree must not stand for the new one
        for (const part of this.element.querySelectorAll(".result")) part.hidden = true;
        throw error;
      }
    };
    const attempt = () => {
      this.loaded = this.#attempt(load, attempt);
      return this.loaded;
    };
    return attempt();
  }

  #show(record, described) {
    const form = (id) => this.#described && this.#option.words[id - 1]?.form;
    const chosenForm = form(this.#chosen);
    this.#record = record;
    this.#described = described;
    if (form(this.#chosen) !== chosenForm) this.#chosen = null;
    this.#part(".failure").hidden = true;
    this.render();
    if (described.rank === 1) return;
    const first = oldCells(this.#described).findIndex((cells) => Object.keys(cells).length);
    this.#drawing.reveal(first + 1);
  }

  #hideChanges() {
    if (!this.#described?.changes) return;
    this.#described = { ...this.#described, changes: null };
    this.render();
  }

  // The card is busy meanwhile, and shows a failure with the way to `retry`.
  async #attempt(action, retry) {
    this.#waiting++;
    this.element.ariaBusy = true;
    this.#part(".failure").hidden = true;
    try {
      await action();
    } catch (error) {
      this.#isSent = false;
      this.render(); // which puts back a control that the user has moved
      this.#part(".failure").hidden = false;
      this.#part(".problem").textContent = capitalised(error.message);
      this.#part(".retry").hidden = error instanceof Refusal;
      this.#part(".retry").onclick = retry;
      if (this.#described) this.#part(".failure").scrollIntoView({ block: "nearest" });
    } finally {
      this.element.ariaBusy = --this.#waiting > 0;
    }
  }

  // Actions take turns, so that each starts from the result of the last. One that `closes` the
  // form takes the keyboard's focus back to the words.
  #act(action, { closes }) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#isSent ||= closes;
    const whole = async () => {
      await this.loaded;
      await action();
      await this.loaded;
      if (!closes || !this.#described) return;
      const keepsFocus =
        this.element.contains(document.activeElement) || document.activeElement === document.body;
      if (this.#isSent) this.#select(null);
      if (hadFocus && keepsFocus && !this.#chosen) this.#drawing.focus({ preventScroll: true });
    };
    this.#queue = this.#queue.then(() => this.#attempt(whole, () => this.#act(action, { closes })));
    return tracked(this.#queue);
  }

  #edit(edits, { closes = true } = {}) {
    const seen = this.#record;
    const edit = async () => {
      const dropped = await editSentence(this.#work, seen, edits);
      if (!dropped.length) return;
      say(`What you had set on ${listed(dropped.map(quoted))} no longer applies.`, () => undo());
    };
    return this.#act(edit, { closes });
  }

  #step(way) {
    const step = () => {
      const rank = this.#described.rank + way;
      const option = this.#described.options[rank - 1];
      return option && chooseTree(this.#work, this.#record, option.entry, rank);
    };
    this.#act(step, { closes: false });
  }

  // The first word that is chosen is the dependent, and the second its new head.
  #choose(id) {
    if (this.#isSent) this.#select(null);
    if (!this.#chosen) this.#select(id);
    else if (this.#chosen !== id) this.#edit(this.#editor.edits({ head: id }));
    else if (this.#editor.edits().length) this.#edit(this.#editor.edits());
    else this.#select(null);
  }

  // What was typed for another word is applied first.
  async #chooseInTable(id) {
    const typed = id === this.#chosen ? [] : this.#editor.edits();
    if (typed.length) await this.#edit(typed);
    if (typed.length && this.#chosen) return; // they were refused
    this.#select(id);
    this.#part("[name=head]").focus();
  }

  #select(id) {
    if (id !== this.#chosen || !id) this.#isSent = false;
    this.#chosen = id;
    const { words } = this.#option;
    this.#drawing.mark(id);
    this.#editor.show(words[id - 1], words, this.#described.labels);
  }

  #close() {
    this.#select(null);
    this.#part(".failure").hidden = true;
    this.#drawing.focus();
  }

  #showTable(shown) {
    this.#part(".table").hidden = !shown;
    this.#part(".tabulate").ariaExpanded = shown;
  }

  render() {
    if (!this.#described) return;
    const { rank, suggested } = this.#described;
    const { words, doubt } = this.#option;
    const { entry } = this.#record;
    const isTree = TREE_VIEWS.includes(this.#view);
    for (const part of this.element.querySelectorAll(".result")) part.hidden = false;
    this.#heading.showDetails(entry, this.#number, this.#described, doubt, this.#wanted.settings);
    const describe = (id) => `${id} ${words[id - 1].form}, ${arcName(words[id - 1], words)}`;
    this.#drawing.show(this.#picture, isTree && describe);
    fillTable(this.#part("table"), {
      words,
      changes: oldCells(this.#described),
      suggested: rank === 1 ? suggested : [],
      choose: (id) => this.#chooseInTable(id),
      correct: (word, cells) =>
        this.#edit([{ type: "cells", word, cells }, ...this.#editor.edits()]),
    });
    showSteps(this.element, this.#described, isTree);
    showOutcome(this.element, this.#described, this.#work.last);
    showWarnings(this.element, this.#described);
    this.#select(this.#chosen);
  }
}
