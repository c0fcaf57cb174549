// The little that the page reads and writes in CoNLL-U without the server. The marks of a
// person's cells are those of hand_marks.py.

const WORD_LINE = /(?<=^|\n)\d+\t[^\n]*/g;
const MARKED_CELLS = ["form", "lemma", "upos", "xpos", "feats", "head", "deprel"];
const PROBABILITY = String.raw`(0(\.\d+)?|1(\.0+)?)`;
const CONFIDENCE = new RegExp(`^Confidence=${PROBABILITY}$`);
const OWN_COMMENT = new RegExp(
  `(?<=^|\n)# (checked_by_hand = yes|confidence = ${PROBABILITY})\n`,
  "g",
);

function wordOf(line) {
  const [id, form, lemma, upos, xpos, feats, head, deprel, , misc] = line.split("\t");
  const items = misc === "_" ? [] : misc.split("|");
  return { id: Number(id), form, lemma, upos, xpos, feats, head, deprel, misc: items };
}

// Each word's cells as they are written, with MISC as a list.
export const wordsOf = (conllu) => (conllu.match(WORD_LINE) ?? []).map(wordOf);

// Gives each word the MISC that `miscOf` returns for it.
export const mapWords = (conllu, miscOf) =>
  conllu.replace(WORD_LINE, (line) => {
    const misc = miscOf(wordOf(line)).join("|") || "_";
    return line.slice(0, line.lastIndexOf("\t") + 1) + misc;
  });

export function withMarks(misc, cells) {
  if (!cells.length) return misc;
  const names = MARKED_CELLS.filter((cell) => cells.includes(cell)).join(",");
  const setsArc = cells.includes("head") || cells.includes("deprel");
  const others = misc.filter((item) => !(setsArc && CONFIDENCE.test(item)));
  return [`SetByHand=${names.toUpperCase()}`, ...others];
}

// Without a person's marks, or a model's confidence.
export const cleaned = (conllu) =>
  mapWords(conllu.replace(OWN_COMMENT, ""), ({ misc }) =>
    misc.filter((item) => !item.startsWith("SetByHand=") && !CONFIDENCE.test(item)),
  );
