// The server's models and their languages: the two pickers, and what each model can do.

import { listModels } from "./api.js";
import { find } from "./dom.js";
import { languageName } from "./wording.js";

let listing;
let loading;

export const graphsOf = (model) => listing?.graphs[model] ?? [];
export const tasksOf = (model) => listing?.tasks[model] ?? [];
export const languagesOf = (model) => listing?.languages[model] ?? [];
export const fillsCells = (model) =>
  tasksOf(model).some((task) => task !== "tokens" && !graphsOf(model).includes(task));
export const isServed = (model) => Object.hasOwn(listing.tasks, model);

// Work by a model that the server lacks can still be drawn, and compared with another.
export const viewingSettings = (settings) =>
  isServed(settings.model) ? settings : { model: listing.default_model, language: null };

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
  showSettings({ model: listing.default_model });
}

export const languageOptions = (model) =>
  languagesOf(model)
    .map((code) => new Option(languageName(code), code))
    .sort((a, b) => a.text.localeCompare(b.text));

// A language that the model lacks gives way to the automatic choice.
export function showSettings({ model, language }) {
  const codes = languagesOf(model);
  find("#model").value = model;
  find("#language").replaceChildren(new Option("Automatic", ""), ...languageOptions(model));
  find("#language").value = codes.length > 1 && codes.includes(language) ? language : "";
  find("#language").parentElement.hidden = codes.length < 2;
  find("#languages").hidden = codes.length > 1;
  find("#languages").textContent = codes.length
    ? `Knows only ${languageName(codes[0])}`
    : "Its language is not stated";
}

export const chosenSettings = () => ({
  model: find("#model").value,
  language: find("#language").value || null,
});
