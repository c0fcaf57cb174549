// The server's models: the picker, and what the chosen one knows.

import { listModels } from "./api.js";
import { find } from "./dom.js";

const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

let listing;
let loading;

export const graphsOf = (model) => listing?.graphs[model] ?? [];
export const tasksOf = (model) => listing?.tasks[model] ?? [];
export const fillsCells = (model) =>
  tasksOf(model).some((task) => task !== "tokens" && !graphsOf(model).includes(task));
export const isServed = (model) => Object.hasOwn(listing.tasks, model);

// Resolves once the picker is filled. After a failure, the next call asks again.
export function modelsLoaded() {
  loading ??= listModels().then(fillPicker, (error) => {
    loading = null;
    throw new Error(`The list of models did not load. ${error.message}`);
  });
  return loading;
}

function fillPicker(loaded) {
  listing = loaded;
  find("#model").replaceChildren(...Object.keys(listing.tasks).map((name) => new Option(name)));
  showModel(listing.default_model);
}

function languageName(code) {
  try {
    return LANGUAGE_NAMES.of(code);
  } catch {
    return code; // a model's card may name its language in any words
  }
}

export function showModel(model) {
  find("#model").value = model;
  const names = (listing?.languages[model] ?? []).map(languageName);
  find("#languages").textContent = names.length
    ? `Knows only ${new Intl.ListFormat("en").format(names)}`
    : "Its language is not stated";
  for (const cell of ["deprel", "upos", "xpos"]) {
    const labels = listing?.labels[model]?.[cell] ?? [];
    find(`#${cell}-labels`).replaceChildren(...labels.map((label) => new Option(label)));
  }
}
