// Which sentences a search and a filter let through. No DOM.

import { wordsOf } from "./conllu.js";
import { isChanged } from "./work.js";

const FIELDS = {
  form: ({ form }) => [form],
  lemma: ({ lemma }) => [lemma],
  tag: ({ upos, xpos }) => [upos, xpos],
  upos: ({ upos }) => [upos],
  xpos: ({ xpos }) => [xpos],
  feats: ({ feats }) => feats.split("|"),
  entity: ({ misc }) => misc.map((item) => item.match(/^ner=(?:[a-z]-)?(.+)/)?.[1]),
  rel: ({ deprel }) => [deprel, deprel.split(":")[0]],
};
const ALIASES = { deprel: "rel", relation: "rel", pos: "tag", feat: "feats", word: "form" };
const TERM = new RegExp(
  String.raw`(?<=^|\s)(${Object.keys({ ...FIELDS, ...ALIASES }).join("|")})[:=]\s*(\S*)`,
  "g",
);
const FILTERS = {
  all: () => true,
  unchecked: ({ entry }) => !entry.checked,
  checked: ({ entry }) => entry.checked,
  changed: isChanged,
};

const folded = (text) => text.normalize("NFC").toLowerCase();

const has = (word, field, value) => FIELDS[ALIASES[field] ?? field](word).includes(value);

// A test of a record and its index. Terms such as rel:obl must all hold of one word. The rest of
// the query is part of the text or id, or else some word's lemma, tag or relation.
export function matcher(query, filter = "all") {
  const wanted = folded(query.trim());
  if (/^#\d+$/.test(wanted)) {
    return (record, index) => FILTERS[filter](record) && index + 1 >= Number(wanted.slice(1));
  }
  const terms = [...wanted.matchAll(TERM)].filter(([, , value]) => value);
  const rest = wanted.replace(TERM, "").trim();
  return (record) => {
    const { conllu, text, id } = record.entry;
    const someWord = (test, values) => {
      const lines = folded(conllu);
      return values.every((value) => lines.includes(value)) && wordsOf(lines).some(test);
    };
    const hasTerms = (word) => terms.every(([, field, value]) => has(word, field, value));
    const hasRest = (word) => ["lemma", "tag", "rel"].some((field) => has(word, field, rest));
    return (
      FILTERS[filter](record) &&
      (!terms.length ||
        someWord(
          hasTerms,
          terms.map(([, , value]) => value),
        )) &&
      (!rest || folded(`${text}\n${id ?? ""}`).includes(rest) || someWord(hasRest, [rest]))
    );
  };
}
