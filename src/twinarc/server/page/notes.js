// What a card says around its drawing: which tree this is, what changed, and what is wrong.

import { find, make } from "./dom.js";
import { capitalised, changeLines, dissent, outcome, treeName } from "./wording.js";

const MOST_WARNINGS = 3;

// For each word on screen, its old cells: those of tree 1, or from before the last change.
// `described` is the server's reply, as everywhere here: see Card in page_schema.py.
export function oldCells({ options, rank, changes }) {
  if (rank === 1) return changes?.cells ?? [];
  return options[rank - 1].words.map((word, n) => {
    const arc = ["head", "deprel"].map((cell) => [cell, options[0].words[n][cell]]);
    return Object.fromEntries(arc.filter(([cell, old]) => word[cell] !== old));
  });
}

// `isTree` is false while the card shows a semantic graph.
export function showSteps(card, described, isTree) {
  const { options, rank, suggested } = described;
  const { entry, words } = options[rank - 1];
  find(".steps", card).hidden = rank === 1 && (!isTree || options.length === 1);
  find(".rank", card).textContent = treeName(rank, options, entry.as_is);
  // A button that is really disabled would lose the keyboard's focus.
  find(".previous", card).ariaDisabled = rank === 1;
  find(".next", card).ariaDisabled = rank === options.length;
  find(".adopt", card).hidden = rank === 1;
  find(".again", card).hidden = !entry.as_is || !suggested.length;
  find(".difference", card).textContent =
    rank > 1
      ? `Against tree 1: ${changeLines(oldCells(described), words).join(" ")}`
      : dissent(suggested);
}

// `last` is the work's latest step.
export function showOutcome(card, { options, changes }, last) {
  find(".outcome", card).hidden = !changes;
  if (!changes) return;
  const isOfMany = "model" in last.after;
  find(".outcome output", card).textContent = outcome(changes.cells, options[0].words, isOfMany);
  find(".undo", card).hidden = last.verb === "undid";
}

export function showWarnings(card, { problems }) {
  const warnings = problems.slice(0, MOST_WARNINGS).map(capitalised);
  if (problems.length > MOST_WARNINGS) warnings.push("twinarc validate lists the others.");
  find(".warnings", card).replaceChildren(...warnings.map((text) => make("li", {}, text)));
}
