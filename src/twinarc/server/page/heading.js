// What stands over a sentence's drawing: its text, id and comments, its language and its check.

import { directionOf } from "./direction.js";
import { find, make } from "./dom.js";
import { showForeign } from "./foreign.js";
import { languageOptions, languagesOf } from "./models.js";
import { languageName, percent } from "./wording.js";

const SHOWN_ELSEWHERE = /^#\s*(text|sent_id|confidence|checked_by_hand)\s*=/;

export class Heading {
  #card;
  #chooseLanguage;

  // `edit` gets a list of edits, as in page_schema.py.
  constructor(card, edit) {
    this.#card = card;
    this.#chooseLanguage = (language) => edit([{ type: "language", language: language || null }]);
    find(".language", card).onchange = ({ target }) => this.#chooseLanguage(target.value);
    find(".checked", card).onchange = ({ target }) =>
      edit([{ type: "check", checked: target.checked }]);
  }

  // What the page knows without the server.
  showEntry({ text }, number) {
    find("h2", this.#card).dir = find(".text", this.#card).dir = directionOf(text);
    find(".text", this.#card).textContent = text;
    find(".number", this.#card).textContent = number;
  }

  // `described` is the server's card, and `doubt` that of the tree on screen.
  showDetails(entry, number, { comments, language, foreign }, doubt, settings) {
    const part = (selector) => find(selector, this.#card);
    const facts = [
      entry.id !== null && entry.id !== String(number) && `id ${entry.id}`,
      doubt !== null && `doubt ${percent(doubt)}`,
    ];
    part(".facts").textContent = facts.filter(Boolean).join(" · ");
    const own = entry.spans.length ? [] : comments.filter((line) => !SHOWN_ELSEWHERE.test(line));
    part(".comments").replaceChildren(...own.map(commentLine));
    part(".checked").checked = entry.checked;

    const codes = languagesOf(settings.model);
    const name = language ? languageName(language) : "Language not stated";
    const isChosen = entry.language !== null && codes.includes(language);
    const unchosen = isChosen
      ? "As for the whole text"
      : `${name}${settings.language ? "" : " (detected)"}`;
    part(".only-language").textContent = codes.length > 1 ? "" : name;
    part(".language").hidden = codes.length < 2;
    part(".language").replaceChildren(new Option(unchosen, ""), ...languageOptions(settings.model));
    part(".language").value = isChosen ? language : "";
    showForeign(part(".foreign"), "This sentence", foreign, this.#chooseLanguage);
  }
}

// A value, such as a translation, has a direction of its own.
function commentLine(comment) {
  const [, key, value] = comment.match(/^(#[^=]*=\s*|#\s*)(.*)$/s);
  return make("div", {}, key, make("bdi", { dir: directionOf(value) }, value));
}
