// Numbers, trees, changes and languages, in words. No DOM.

import { inOrder, isolated } from "./direction.js";

const CELL_NAMES = {
  upos: "UPOS ",
  xpos: "XPOS ",
  lemma: "the lemma ",
  feats: "",
  ner: "the entity tag ",
};
const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

export const percent = (chance) =>
  chance < 0.001 ? "under 0.1%" : `${(100 * chance).toFixed(1)}%`;

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const quoted = (form) => `“${isolated(form)}”`;

export const listed = (names) => new Intl.ListFormat("en").format(names);

// A message of the server's, as a sentence.
export const capitalised = (message) => inOrder(message.charAt(0).toUpperCase() + message.slice(1));

export function languageName(code) {
  try {
    return LANGUAGE_NAMES.of(code);
  } catch {
    return code; // a model's card may name its language in any words
  }
}

export function arcName({ head, deprel }, words) {
  if (head === null) return "without a head";
  return head ? `${deprel ?? "a dependent"} of ${quoted(words[head - 1].form)}` : "the root";
}

// Of FEATS, only the features that differ are named.
function cellChange(cell, word, old) {
  const values = [word[cell], old[cell]].map((own, n, both) => {
    if (cell === "lemma") return quoted(own ?? "_");
    const others = cell === "feats" ? (both[1 - n]?.split("|") ?? []) : [];
    return (own?.split("|") ?? []).filter((item) => !others.includes(item)).join("|");
  });
  if (cell === "feats" && !values.every(Boolean)) return values[0] || `no ${values[1]}`;
  return `${CELL_NAMES[cell]}${values[0] || "_"}, not ${values[1] || "_"}`;
}

// A line for each word, such as: “telescope” is nmod of “man”, not obl of “saw”. `changes` has
// each word's old cells, or null for a new word.
export function changeLines(changes, words) {
  const lines = words.map((word, n) => {
    const [old, name, arc] = [changes[n], quoted(word.form), arcName(word, words)];
    if (!old) return `${name} is a new word, ${arc}.`;
    const oldArc = old.head === null ? "" : `, not ${arcName({ ...word, ...old }, words)}`;
    const tags = Object.keys(CELL_NAMES).filter((cell) => cell in old);
    const has = `has ${tags.map((cell) => cellChange(cell, word, old)).join("; ")}.`;
    if (!("head" in old || "deprel" in old)) return tags.length ? `${name} ${has}` : "";
    return `${name} is ${arc}${oldArc}.${tags.length ? ` It ${has}` : ""}`;
  });
  return lines.filter(Boolean);
}

// Where many sentences have changed at once, the words are only counted.
export function outcome(changes, words, isOfMany) {
  const lines = changeLines(changes, words);
  if (!lines.length) return "Done. No cell has changed.";
  if (!isOfMany) return lines.join("\n");
  return `${counted(lines.length, "word")} changed, as the drawing and the table show.`;
}

// What an edit is called after "Undid".
export function editName(edit, words, number) {
  const form = edit.word && quoted(words[edit.word - 1].form);
  const names = {
    cells: `the correction of ${form} in`,
    entity: `the correction of the entity at ${form} in`,
    release: `releasing ${form} in`,
    "use-model": "the model's analysis of",
    check: edit.checked ? "checking" : "unchecking",
    language: "the choice of language for",
    token: `rewriting ${form} in`,
    "split-token": `splitting ${form} in`,
    "join-tokens": `joining ${form} to the next word in`,
    "split-sentence": "splitting",
    "join-sentences": "joining the next sentence to",
  };
  return `${names[edit.type]} sentence ${number}`;
}

export function treeName(rank, options, asIs) {
  const { probability } = options[rank - 1];
  const place = `Tree ${rank} of ${options.length}${asIs && rank === 1 ? ", the file's" : ""}`;
  return probability === null ? place : `${place}, with a probability of ${percent(probability)}`;
}

export function dissent(suggested) {
  if (!suggested.length) return "";
  const count = suggested.filter((cells) => Object.keys(cells).length).length;
  return count
    ? `The model disagrees on ${counted(count, "word")}. The table has its suggestions.`
    : "The model agrees.";
}

// `foreign` is as in page_schema.py, and `model` the one that parsed the text.
export function foreignWarning(subject, foreign, model) {
  const name = foreign.language ? languageName(foreign.language) : "another language";
  const cause =
    foreign.model === model ? "but was parsed as another" : `which ${model} does not know`;
  const problem = `${subject} seems to be in ${name}, ${cause}, so its analysis will be wrong.`;
  if (foreign.model) return problem;
  const wayOut = foreign.pack
    ? `Install the pack ${foreign.pack}, and serve it.`
    : "twinarc train makes one from a treebank.";
  return `${problem} No model on this server has it. ${wayOut}`;
}
