// The whole text is parsed once, to CoNLL-U. Each sentence that is shown then asks for its own
// alternatives and drawings, so that a long file costs no more than what is looked at.

const SENTENCES_AT_ONCE = 10;
const ALTERNATIVES = 5;
const MAX_FILE_BYTES = 4 * 2 ** 20; // the server's limit on a request
const COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps"];
const CONLLU_ROW = /^1(\t[^\t\n]+){9}$/m;
const ANNOTATION = /^(\d+\t[^\t]+)(\t[^\t]+){7}/gm; // LEMMA to DEPS
const VIEW_NAMES = new Map([["ud", "Tree"], ["enhanced", "Enhanced graph"]]);

const find = (selector, within = document) => within.querySelector(selector);
const percent = (chance) => (chance < 0.001 ? "under 0.1%" : `${(100 * chance).toFixed(1)}%`);
const blocksOf = (conllu) => conllu.split("\n\n").slice(0, -1).map((block) => `${block}\n\n`);

let tasksByModel = {};
let shown; // the latest parse: its request, its sentences as CoNLL-U, and a way to abort it

async function call(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `The server answered ${response.status}.`);
}

function parse(request, signal) {
  const headers = { "Content-Type": "application/json" };
  return call("parse", { method: "POST", headers, body: JSON.stringify(request), signal });
}

// Wraps an action so that its failure is shown in `place`.
function reporting(action, place = find("#error")) {
  return async (...given) => {
    place.textContent = "";
    try {
      await action(...given);
    } catch (error) {
      if (error.name !== "AbortError") place.textContent = error.message;
    }
  };
}

function download(name, ...parts) {
  const link = document.createElement("a");
  // With no type of its own, a browser adds no extension to the name.
  link.href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function parseText() {
  shown?.controller.abort();
  find("#sentences").replaceChildren();
  find("#downloads").hidden = find("#more").hidden = true;
  find("#status").textContent = "Parsing…";
  const text = (find("#text").value ||= find("#text").placeholder);
  const model = find("#model").value;
  const confidence = tasksByModel[model]?.includes("tree");
  const request = { text, model, input: find("#input").value, confidence };
  const current = (shown = { request, controller: new AbortController() });
  try {
    const response = await parse({ ...request, output: "conllu" }, current.controller.signal);
    current.blocks = blocksOf(await response.text());
  } finally {
    if (shown === current) find("#status").textContent = "";
  }
  const count = current.blocks.length;
  find("#status").textContent = `${count.toLocaleString("en")} sentence${count === 1 ? "" : "s"}`;
  find("#downloads").hidden = count === 0;
  showMore();
}

function showMore() {
  const list = find("#sentences");
  const first = list.children.length;
  const blocks = shown.blocks.slice(first, first + SENTENCES_AT_ONCE);
  const cards = blocks.map((block, index) => sentenceCard(block, first + index + 1));
  list.append(...cards);
  find("#more").hidden = list.children.length === shown.blocks.length;
  return cards;
}

function sentenceCard(block, number) {
  const card = find("#sentence").content.firstElementChild.cloneNode(true);
  const { model, input, confidence } = shown.request;
  // A model may read given tags, so it must not be given its own predictions.
  const text = input === "conllu" ? block : block.replace(ANNOTATION, `$1${"\t_".repeat(7)}`);
  const k_best = confidence ? ALTERNATIVES : null;
  const request = { text, input: "conllu", model, confidence, k_best };
  find(".number", card).textContent = number;
  reporting(async () => {
    const response = await parse({ ...request, drawings: true }, shown.controller.signal);
    const [sentence] = (await response.json()).sentences;
    fillCard(card, sentence, request, `sentence-${number}`);
  }, find(".problem", card))();
  return card;
}

function fillCard(card, sentence, request, fileName) {
  const part = (selector) => find(selector, card);
  const trees = sentence.trees ?? [];
  const views = [...new Set(sentence.drawings.map((drawing) => drawing.graph))];
  let rank = 1;
  let drawing;

  function update() {
    const view = part(".view").value;
    const tree = trees[rank - 1];
    drawing = sentence.drawings.find((each) => each.graph === view && each.rank === rank);
    if (drawing) {
      const picture = new DOMParser().parseFromString(drawing.svg, "image/svg+xml");
      part(".drawing").replaceChildren(picture.documentElement);
    }
    part(".steps").hidden = view !== "ud" || !tree;
    if (tree) {
      const place = `Tree ${rank} of ${trees.length} (${percent(tree.probability)})`;
      part(".rank").textContent = rank > 1 ? `${place}, against tree 1` : place;
    }
    // A button that is really disabled would lose the keyboard's focus.
    part(".previous").ariaDisabled = rank === 1;
    part(".next").ariaDisabled = rank === trees.length;
    fillTable(part("table"), sentence.words, tree);
  }

  function goTo(wanted) {
    rank = Math.max(1, Math.min(trees.length, wanted));
    update();
  }

  part(".text").textContent = sentence.text;
  part(".view").append(...views.map((name) => new Option(VIEW_NAMES.get(name) ?? name, name)));
  part(".views").hidden = views.length < 2;
  part(".drawing").hidden = part(".svg").hidden = views.length === 0;
  part("details").open = views.length === 0;
  part(".view").onchange = () => goTo(1);
  part(".previous").onclick = () => goTo(rank - 1);
  part(".next").onclick = () => goTo(rank + 1);
  part(".svg").onclick = () => download(`${fileName}.svg`, drawing.svg);
  part(".conllu").onclick = reporting(async () => {
    const response = await parse({ ...request, output: "conllu" });
    download(`${fileName}.conllu`, blocksOf(await response.text())[rank - 1]);
  }, part(".problem"));
  update();
  part(".result").hidden = false;
}

function fillTable(table, words, tree) {
  const columns = COLUMNS.filter((name) => words.some((word) => word[name] !== null));
  if (tree) columns.push("confidence");
  const row = (kind, values) => {
    const cells = values.map((textContent) =>
      Object.assign(document.createElement(kind), { textContent }),
    );
    const line = document.createElement("tr");
    line.append(...cells);
    return line;
  };
  const rows = words.map((best, index) => {
    const word = { ...best };
    if (tree) {
      word.head = tree.heads[index];
      word.deprel = tree.deprels[index];
      word.confidence = percent(tree.confidences[index]);
    }
    const line = row("td", columns.map((name) => word[name] ?? "_"));
    line.classList.toggle("changed", word.head !== best.head || word.deprel !== best.deprel);
    return line;
  });
  table.tHead.replaceChildren(row("th", columns.map((name) => name.toUpperCase())));
  table.tBodies[0].replaceChildren(...rows);
}

const openFile = reporting(async (file) => {
  if (file.size > MAX_FILE_BYTES) {
    throw new Error(`${file.name} is over the limit of 4 MiB. Use twinarc parse.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    find("#text").value = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
  }
  if (!find("#text").value) throw new Error(`${file.name} is empty.`);
  if (file.name.toLowerCase().endsWith(".conllu")) find("#input").value = "conllu";
  else if (find("#input").value === "conllu") find("#input").value = "text";
  await parseText();
});

find("form").onsubmit = reporting((event) => {
  event.preventDefault();
  return parseText();
});
find("#text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) find("form").requestSubmit();
};
find("#text").onpaste = ({ clipboardData }) => {
  if (CONLLU_ROW.test(clipboardData.getData("text"))) find("#input").value = "conllu";
};
find("#open").onclick = () => find("#file").click();
find("#file").onchange = ({ target }) => {
  if (target.files.length) openFile(target.files[0]);
  target.value = ""; // so that the same file can be opened again
};
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  openFile(event.dataTransfer.files[0]);
};
find("#more").onclick = () => find("h2", showMore()[0]).focus();
find("#all-conllu").onclick = () => download("parsed.conllu", shown.blocks.join(""));
find("#all-json").onclick = reporting(async () => {
  download("parsed.json", await (await parse(shown.request)).blob());
});

reporting(async () => {
  const listing = await (await call("models")).json();
  tasksByModel = listing.tasks;
  find("#model").append(...Object.keys(tasksByModel).map((name) => new Option(name, name)));
  find("#model").value = listing.default_model;
})();
