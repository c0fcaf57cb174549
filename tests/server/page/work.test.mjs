// The page's model of the work, with no browser and no server.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { chooseTree } from "../../../src/twinarc/server/page/actions.js";
import { cleaned } from "../../../src/twinarc/server/page/conllu.js";
import { directionOf, inOrder } from "../../../src/twinarc/server/page/direction.js";
import { downloadAll } from "../../../src/twinarc/server/page/files.js";
import { Library } from "../../../src/twinarc/server/page/library.js";
import { converted } from "../../../src/twinarc/server/page/migration.js";
import { matcher } from "../../../src/twinarc/server/page/search.js";
import { Conflict, newRecord } from "../../../src/twinarc/server/page/work.js";
import { Browser } from "./memory-store.mjs";

const RELEASED = JSON.parse(readFileSync(new URL("../../promises/page-1.json", import.meta.url)));

const entryOf = (text) => ({ conllu: text, text });
const texts = (work) => work.records.map(({ entry }) => entry.conllu).join(" ");

async function begin(library, ...sentences) {
  const work = library.begin({ name: "" }, { model: "en", language: null });
  await work.append(sentences.map(entryOf));
  await work.complete();
  library.show(work);
  return work;
}

async function reopen(browser, id, options) {
  const library = new Library(browser.tab(options));
  library.show(await library.find(id));
  return library.current;
}

async function started(options) {
  const browser = new Browser();
  const library = new Library(browser.tab(options));
  return { browser, library, work: await begin(library, "a", "b", "c") };
}

// Puts sentences in the place of `count` others.
function splice(work, start, count, ...added) {
  const removed = work.records.slice(start, start + count);
  const records = added.map((text) => newRecord(entryOf(text), { edited: true }));
  return work.change({ label: added.join(" "), replacements: [{ removed, added: records }] });
}

async function download(work, format = "conllu") {
  let file;
  await downloadAll(work, format, (name, parts) => {
    file = [name, parts.join("")];
  });
  return file;
}

test("steps are undone and redone, through a reload", async () => {
  const { browser, work } = await started();
  await splice(work, 0, 1, "a1", "a2");
  await splice(work, 2, 2, "bc");
  await work.change({ label: "model", replacements: [], settings: { model: "multi" } });
  await work.undo();
  assert.deepEqual(
    [work.last.verb, work.last.label, work.settings.model],
    ["undid", "model", "en"],
  );

  const again = await reopen(browser, work.id);
  assert.deepEqual([texts(again), again.undoable, again.redoable], ["a1 a2 bc", "bc", "model"]);
  await Promise.all([again.undo(), again.undo(), again.undo()]);
  assert.deepEqual([texts(again), again.undoable, again.summary.changed], ["a b c", undefined, 0]);
  await again.redo();
  await splice(again, 3, 1, "C");
  assert.deepEqual([texts(again), again.redoable], ["a1 a2 b C", undefined]);
});

test("the work counts as downloaded just when it is what a file holds", async () => {
  const { library, work } = await started();
  const listed = async () => (await library.list())[0].downloaded;
  assert.equal(await listed(), false);
  await download(work);
  assert.equal(await listed(), true);
  const { stamp } = work;
  await splice(work, 0, 1, "A");
  await work.noteDownload(stamp); // a slow download, from before the change
  assert.equal(await listed(), false);
  await work.undo();
  assert.equal(await listed(), true);
});

test("looking through trees is one step, or none", async () => {
  const { work } = await started();
  await download(work);
  const choose = (text, rank) => chooseTree(work, work.records[1], entryOf(text), rank);
  await choose("b2", 2);
  await choose("b3", 3);
  await work.undo();
  assert.deepEqual([texts(work), work.undoable], ["a b c", undefined]);
  await work.redo();
  assert.deepEqual([texts(work), work.summary.downloaded], ["a b3 c", false]);
  await choose("b", 1);
  assert.deepEqual(
    [texts(work), work.undoable, work.summary.downloaded],
    ["a b c", undefined, true],
  );
});

test("tabs that hear nothing of each other still lose nothing", async () => {
  const { browser, work } = await started({ hears: false });
  const other = await reopen(browser, work.id, { hears: false });
  await Promise.all([splice(work, 0, 1, "a1", "a2"), splice(other, 2, 1, "C")]);
  assert.equal(texts(await reopen(browser, work.id)), "a1 a2 b C");
  await assert.rejects(splice(work, 2, 2, "bc"), Conflict);
  assert.equal(texts(work), "a1 a2 b C");
  await splice(work, 2, 1, "B");
  await assert.rejects(other.undo(), Conflict, "it would undo a step that it never showed");
  assert.equal(texts(other), "a1 a2 B C");
});

test("a change that arrives after the work was opened again is shown", async () => {
  const { library, work } = await started();
  library.show(null);
  library.show(await library.find(work.id));
  await splice(work, 0, 1, "late");
  await library.current.settled();
  assert.equal(texts(library.current), "late b c");
});

test("what a full store refuses stays at hand, and is saved once there is room", async () => {
  const { browser, library, work } = await started();
  browser.refusal = "QuotaExceededError";
  await splice(work, 0, 1, "A");
  const second = await begin(library, "x");
  assert.deepEqual(
    (await library.list()).map(({ failure }) => failure),
    ["full", "full"],
  );
  assert.equal(texts(await library.find(work.id)), "A b c");
  browser.refusal = null;
  await library.remove([(await library.list()).find(({ id }) => id === second.id)]);
  assert.deepEqual([library.unsaved, library.current], [[], null]);
  assert.equal(texts(await reopen(browser, work.id)), "A b c");
  assert.equal(browser.works.size, 1);
});

test("unsaved changes that another tab has overtaken become a work of their own", async () => {
  const { browser, work } = await started();
  const other = await reopen(browser, work.id);
  browser.refusal = "UnknownError";
  await splice(work, 0, 1, "mine");
  assert.equal(work.failure, "blocked");
  browser.refusal = null;
  await splice(other, 0, 1, "theirs");
  await work.save();
  const stored = await Promise.all([work, other].map(({ id }) => reopen(browser, id)));
  assert.deepEqual(stored.map(texts), ["mine b c", "theirs b c"]);
});

test("deleting spares newer changes, and leaves another tab what it shows", async () => {
  const { browser, library, work } = await started();
  const other = new Library(browser.tab());
  const seen = await other.list();
  await splice(work, 0, 1, "A");
  assert.deepEqual(await other.remove(seen), seen);
  assert.deepEqual(await other.remove(await other.list()), []);
  await work.settled();
  assert.deepEqual([work.failure, browser.works.size], ["deleted", 0]);
  await library.saveAll({ deletedToo: true });
  assert.equal(texts(await reopen(browser, work.id)), "A b c");
});

test("the first release's work is whole, with its history, and is stored once", async () => {
  const browser = new Browser();
  const [library, other] = [new Library(browser.tab()), new Library(browser.tab())];
  const saved = Object.entries(RELEASED.work).filter(([, record]) => record);
  for (const [key, record] of saved) {
    const adoptions = [library, other].map((each) => each.adopt(...converted(key, record)));
    assert.deepEqual(await Promise.all(adoptions), [true, true]);
  }
  const summaries = await library.list();
  assert.deepEqual(
    summaries.map(({ changed, downloaded }) => [changed, downloaded]),
    [
      [3, false],
      [1, true],
    ],
  );
  for (const { id } of summaries) {
    const work = await library.find(id);
    const [name, text] = await download(work);
    assert.equal(cleaned(text), cleaned(RELEASED.downloads[name]));
    assert.doesNotMatch(text, /SetByHand=[A-Z,]*HEAD.*Confidence/);
  }
  const work = await library.find(summaries[0].id);
  const marks = () => texts(work).match(/(?<=SetByHand=)[A-Z,]+/g);
  assert.deepEqual(marks(), ["HEAD", "LEMMA,FEATS", "HEAD,DEPREL"]);
  await work.undo();
  await work.undo();
  assert.deepEqual([marks(), work.settings.model], [["HEAD"], "en"]);
  await work.undo();
  assert.deepEqual([marks(), work.undoable], [null, undefined]);
});

test("a clean file loses the marks and confidences, and nothing else", () => {
  const row = (misc) => `1\tSetByHand=x\t_\t_\t_\t_\t0\troot\t_\t${misc}\n`;
  const kept = "# confidence = high\n# text = # checked_by_hand = yes\n";
  assert.equal(
    cleaned(
      `# checked_by_hand = yes\n${kept}# confidence = 0.5\n` +
        row("SetByHand=FORM|Confidence=0.9") +
        row("Confidence=High|SpaceAfter=No"),
    ),
    kept + row("_") + row("Confidence=High|SpaceAfter=No"),
  );
});

test("Find looks at the text, the id and the cells of one word", () => {
  const conllu =
    "1\tWe\twe\tPRON\tPRP\t_\t2\tnsubj:pass\t_\t_\n2\tsaw\tsee\tVERB\tVBD\tMood=Ind|Tense=Past\t0\troot\t_\t_\n\n";
  const record = { entry: { conllu, text: "We saw", id: "doc-7", checked: true } };
  const finds = (query, filter) => matcher(query, filter)(record, 4);
  const found = [
    "",
    "e sa",
    "DOC-7",
    "see",
    "verb",
    "nsubj",
    "rel:nsubj:pass",
    "tag:VBD lemma:see",
  ];
  for (const query of [...found, "feats:Tense=Past", "upos=PRON saw", "rel:", "#5"]) {
    assert.ok(finds(query), query);
  }
  for (const query of ["ver", "lemma:saw", "tag:PRON lemma:see", "rel:obj", "tag:VERB x", "#6"]) {
    assert.ok(!finds(query), query);
  }
  assert.deepEqual(
    ["checked", "unchecked", "changed"].map((filter) => finds("", filter)),
    [true, false, true],
  );
});

test("text runs the way of most of its words", () => {
  assert.equal(directionOf("Google הודיעה על מוצר חדש."), "rtl");
  assert.equal(directionOf("שלום is a greeting."), "ltr");
  assert.equal(directionOf("123"), "ltr");
  assert.equal(inOrder("“אב” (אב → גד)"), "“\u2068אב\u2069” (אב\u200e → \u200eגד)");
});
