// Two tabs make random edits, undos and reloads, against a real server:
//
//     node random-session.mjs ADDRESS SEED STEPS < TEXT
//
// It prints JSON: each download on the way, and how often each action took effect.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as actions from "../../../src/twinarc/server/page/actions.js";
import { describeSentence, Refusal } from "../../../src/twinarc/server/page/api.js";
import { wordsOf } from "../../../src/twinarc/server/page/conllu.js";
import { downloadAll } from "../../../src/twinarc/server/page/files.js";
import { Library } from "../../../src/twinarc/server/page/library.js";
import { Browser } from "./memory-store.mjs";

const [address, seed, steps] = process.argv.slice(2);
const absoluteFetch = globalThis.fetch;
globalThis.fetch = (path, options) => absoluteFetch(new URL(path, address), options);

let state = Number(seed);
function below(count) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * count);
}
const pick = (items) => items[below(items.length)];

const job = { signal: new AbortController().signal, report: () => {} };
const browser = new Browser();
const cards = new Map();

async function cardOf(work, record) {
  const key = `${work.settings.model} ${record.version}`;
  if (!cards.has(key)) {
    cards.set(key, await describeSentence(record, work.previousOf(record), work.settings));
  }
  return cards.get(key);
}

async function download(work) {
  let text;
  await downloadAll(work, "conllu", (_, parts) => {
    text = parts.join("");
  });
  return text;
}

// What the cards would put in their tables, as it is written in CoNLL-U.
async function screen(work) {
  const cells = ["form", "lemma", "upos", "xpos", "feats", "head", "deprel"];
  const shown = [];
  for (const record of work.records) {
    const { options, rank } = await cardOf(work, record);
    shown.push(...options[rank - 1].words);
  }
  const row = (word) => cells.map((cell) => String(word[cell] ?? "_"));
  return [shown.map(row), (text) => wordsOf(text).map(row)];
}

const editing = (edit) => (work, record, word, words) =>
  actions.editSentence(work, record, [{ word: word.id, ...edit(word, words) }]);

const ACTIONS = {
  head: editing((_, words) => ({ type: "cells", cells: { head: below(words.length + 1) } })),
  cells: editing(() => ({
    type: "cells",
    cells: pick([{ upos: "NOUN" }, { lemma: "x y", feats: "_" }, { deprel: "conj" }]),
  })),
  release: editing(() => ({ type: "release" })),
  form: editing(() => ({ type: "token", form: pick(["café", "#", "a b", "שלום"]) })),
  multiword: editing(({ form }) => ({
    type: "token",
    form: form.replaceAll(" ", ""),
    words: ["in", "the"],
  })),
  splitToken: editing(({ form }) => ({ type: "split-token", at: 1 + below(form.length - 1) })),
  joinTokens: editing(() => ({ type: "join-tokens" })),
  splitSentence: editing(() => ({ type: "split-sentence" })),
  joinSentences: (work, record) =>
    record !== work.records.at(-1) &&
    actions.editSentence(work, record, [{ type: "join-sentences" }]),
  check: (work, record) =>
    actions.editSentence(work, record, [{ type: "check", checked: !record.entry.checked }]),
  async tree(work, record) {
    const { options } = await cardOf(work, record);
    const place = below(options.length);
    await actions.chooseTree(work, record, options[place].entry, place + 1);
  },
  model: (work) =>
    actions.parseAll(
      work,
      { model: pick(["en", "second-copy"]), language: null },
      { label: "model" },
      job,
    ),
  undo: (work) => work.undo(),
  redo: (work) => work.undo().then(() => work.redo()),
};

async function newTab(id) {
  const store = browser.tab();
  const library = new Library(store);
  if (id) library.show(await library.find(id));
  return { store, library };
}

const tabs = [await newTab()];
const source = { name: "", input: "text", bytes: new Uint8Array(readFileSync(0)) };
await actions.open(tabs[0].library, source, { model: "en", language: null }, job);
const { id } = tabs[0].library.current;
tabs.push(await newTab(id));

const downloads = [await download(tabs[0].library.current)];
const taken = {};
for (let step = 0; step < Number(steps); step++) {
  const own = below(2);
  if (below(5) === 0) {
    tabs[own].store.close();
    tabs[own] = await newTab(id);
  }
  const work = tabs[own].library.current;
  await work.settled();
  const record = pick(work.records);
  const words = wordsOf(record.entry.conllu);
  const name = pick(Object.keys(ACTIONS));
  const { stamp } = work;
  try {
    await ACTIONS[name](work, record, pick(words), words);
    taken[name] = (taken[name] ?? 0) + 1;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    assert.match(
      error.message,
      /cycle|own head|is the root|split there|no word follows|starts|space/,
    );
    assert.equal(work.stamp, stamp);
  }
  const text = await download(work);
  const [shown, rowsOf] = await screen(work);
  assert.deepEqual(rowsOf(text), shown, `step ${step}: ${name}`);
  assert.equal(await download(tabs[1 - own].library.current), text, "the other tab is behind");
  downloads.push(text);
}

const work = tabs[0].library.current;
await work.settled();
while (work.undoable) await work.undo();
assert.equal(await download(work), downloads[0], "undoing all does not give the start");
console.log(JSON.stringify({ downloads, taken }));
