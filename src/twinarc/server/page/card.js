// One sentence on the page. Only a sentence that is shown asks for its trees and drawings, so a
// long file costs no more than what is looked at.

import { describeSentence, Refusal } from "./api.js";
import { capitalised, find, make, percent } from "./dom.js";
import { downloadSentence } from "./downloads.js";
import { Drawing } from "./drawing.js";
import { Editor } from "./editor.js";
import { tracked } from "./notices.js";
import { fillTable } from "./table.js";
import { arcChanges, arcName, changedWords, dissent, treeName } from "./wording.js";
import { commit, entryOnScreen, recordOf, save, setRecords, undo, work } from "./work.js";

const TREE_VIEWS = ["ud", "enhanced"];
const SHOWN_ELSEWHERE = /^#\s*(text|sent_id|confidence)\s*=/;
const MOST_WARNINGS = 3;

export class Card {
  element = find("#sentence").content.firstElementChild.cloneNode(true);
  #index;
  #described; // the server's reply: see Card in page_schema.py
  #chosen = null;
  #queue = Promise.resolve();
  #retired = false;
  #drawing = new Drawing(this.#part(".drawing"), (id) => this.#choose(id));
  #editor = new Editor(
    this.#part(".editor"),
    (request) => this.#change(request),
    () => this.#close(),
  );

  constructor(index) {
    this.#index = index;
    this.#part(".text").textContent = this.#record.entry.text;
    this.#part(".number").textContent = index + 1;
    const actions = {
      previous: () => this.#step(-1),
      next: () => this.#step(1),
      adopt: () => this.#change({}),
      again: () => this.#change({ adopt: 1 }, { as_is: false }),
      undo,
      tabulate: () => this.#showTable(this.#part(".table").hidden),
      conllu: () => downloadSentence(index, "conllu", entryOnScreen(this.#record).conllu),
      svg: () => downloadSentence(index, `${this.#view}.svg`, this.#option.drawings[this.#view]),
    };
    for (const [name, action] of Object.entries(actions)) this.#part(`.${name}`).onclick = action;
    this.element.onkeydown = ({ key }) => {
      if (key === "Escape" && this.#chosen) this.#close();
    };
    this.loaded = this.load();
  }

  #part(selector) {
    return find(selector, this.element);
  }

  get #record() {
    return work.records[this.#index];
  }

  get #rank() {
    return Math.min(this.#record.rank, this.#described.options.length);
  }

  get #option() {
    return this.#described.options[this.#rank - 1];
  }

  // The view that is chosen for all, unless this sentence lacks it.
  get #view() {
    const views = Object.keys(this.#option.drawings);
    return views.includes(find("#view").value) ? find("#view").value : views[0];
  }

  // The work has been replaced, so a late reply must not be written into it.
  retire() {
    this.#retired = true;
  }

  hideOutcome() {
    this.#part(".outcome").hidden = true;
  }

  load() {
    return this.#ask(async () => {
      const { entry } = this.#record;
      const described = await describeSentence({ model: work.model, entry });
      if (this.#retired || this.#record.entry.conllu !== entry.conllu) return;
      this.#described = described;
      this.#store(this.#rank);
    });
  }

  // Corrects the tree that is on screen, which is adopted first if it is an alternative.
  #change(request, overrides) {
    const changing = this.#ask(async () => {
      const before = this.#described.options[0].words;
      const entry = { ...this.#record.entry, ...overrides };
      const asked = { model: work.model, entry, adopt: this.#rank, ...request };
      const described = await describeSentence(asked);
      if (this.#retired) return;
      this.#described = described;
      const hadFocus = this.element.contains(document.activeElement);
      const saved = commit([[this.#index, recordOf(described.entry)]]);
      this.#chosen = null;
      this.render();
      if (hadFocus) this.#drawing.focus({ preventScroll: true });
      await saved;
      this.#part(".outcome output").textContent =
        arcChanges(before, described.options[0].words) || "Done. No arc has changed.";
      this.#part(".outcome").hidden = false;
    });
    return tracked(changing);
  }

  // Requests take turns, so that each starts from the result of the last.
  #ask(action) {
    const attempt = async () => {
      if (this.#retired) return;
      this.element.ariaBusy = true;
      this.#part(".failure").hidden = true;
      try {
        await action();
      } catch (error) {
        this.#part(".failure").hidden = false;
        this.#part(".problem").textContent = capitalised(error.message);
        this.#part(".retry").hidden = error instanceof Refusal;
        this.#part(".retry").onclick = () => tracked(this.#ask(action));
        if (this.#described) this.#part(".failure").scrollIntoView({ block: "nearest" });
      } finally {
        this.element.ariaBusy = false;
      }
    };
    this.#queue = this.#queue.then(attempt);
    return this.#queue;
  }

  // Puts a tree on screen and into the record, from which the downloads are made.
  #store(rank) {
    const { entry, options } = this.#described;
    const shown = rank > 1 ? options[rank - 1].conllu : undefined;
    setRecords([[this.#index, { entry, rank, shown }]]);
    this.render();
    const [first] = changedWords(options[0].words, this.#option.words);
    if (first) this.#drawing.reveal(first.id);
  }

  #step(way) {
    if (this.element.ariaBusy === "true" || !this.#described.options[this.#rank + way - 1]) return;
    this.#store(this.#rank + way);
    save();
  }

  // The first word that is chosen is the dependent, and the second its new head.
  #choose(id) {
    if (this.#chosen && this.#chosen !== id) {
      this.#change({ word: this.#chosen, cells: { head: id } });
    } else this.#select(this.#chosen ? null : id);
  }

  #select(id) {
    this.#chosen = id;
    const { words } = this.#option;
    const isCorrected = this.#record.entry.corrected.some(([word]) => word === id);
    this.#drawing.mark(id);
    this.#editor.show(words[id - 1], words, isCorrected);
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
    const { entry, options, suggested } = this.#described;
    const { words, drawings } = this.#option;
    const isTree = TREE_VIEWS.includes(this.#view);
    for (const part of this.element.querySelectorAll(".result")) part.hidden = false;
    this.#renderNotes();
    this.#renderSteps(isTree);
    const describe = (id) => `${id} ${words[id - 1].form}, ${arcName(words[id - 1], words)}`;
    this.#drawing.show(drawings[this.#view], isTree && describe);
    fillTable(this.#part("table"), {
      words,
      changed: changedWords(options[0].words, words),
      corrected: entry.corrected,
      suggested: this.#rank === 1 ? suggested : [],
      choose: (id) => {
        this.#select(id);
        this.#part("[name=head]").focus();
      },
      change: (request) => this.#change(request),
    });
    this.#select(this.#chosen);
  }

  #renderNotes() {
    const { entry, comments, problems, suggested } = this.#described;
    const { doubt } = this.#option;
    const facts = [
      entry.id !== null && entry.id !== String(this.#index + 1) && `id ${entry.id}`,
      doubt !== null && `doubt ${percent(doubt)}`,
    ];
    const own = comments.filter((comment) => !SHOWN_ELSEWHERE.test(comment));
    const lines = [facts.filter(Boolean).join(" · "), ...(entry.spans.length ? [] : own)];
    this.#part(".comments").textContent = lines.filter(Boolean).join("\n");
    const warnings = problems.slice(0, MOST_WARNINGS).map(capitalised);
    if (problems.length > MOST_WARNINGS) warnings.push("twinarc validate lists the others.");
    this.#part(".warnings").replaceChildren(...warnings.map((text) => make("li", {}, text)));
    this.#part(".again").hidden = !entry.as_is || !suggested.length;
  }

  #renderSteps(isTree) {
    const { entry, options, suggested } = this.#described;
    const rank = this.#rank;
    this.#part(".steps").hidden = rank === 1 && (!isTree || options.length === 1);
    this.#part(".rank").textContent = treeName(rank, options, entry.as_is);
    // A button that is really disabled would lose the keyboard's focus.
    this.#part(".previous").ariaDisabled = rank === 1;
    this.#part(".next").ariaDisabled = rank === options.length;
    this.#part(".adopt").hidden = rank === 1;
    const difference = arcChanges(options[0].words, this.#option.words);
    this.#part(".difference").textContent =
      rank > 1 ? `Against tree 1: ${difference}` : entry.as_is ? dissent(suggested) : "";
  }
}
