// Trees and their differences, in sentences.

import { counted, percent, quoted } from "./dom.js";

const MOST_NAMED = 3;

export const changedWords = (before, after) =>
  after.filter(({ head, deprel }, i) => head !== before[i].head || deprel !== before[i].deprel);

export function arcName({ head, deprel }, words) {
  if (head === null) return "without a head";
  return head ? `${deprel ?? "a dependent"} of ${quoted(words[head - 1].form)}` : "the root";
}

// Such as: “telescope” is nmod of “man”, not obl of “saw”.
export function arcChanges(before, after) {
  const changed = changedWords(before, after);
  const named = changed.slice(0, MOST_NAMED).map((word) => {
    const old = arcName(before[word.id - 1], before);
    return `${quoted(word.form)} is ${arcName(word, after)}, not ${old}.`;
  });
  const rest = changed.length - named.length;
  return [...named, ...(rest ? [`And ${counted(rest, "more word")}.`] : [])].join(" ");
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
