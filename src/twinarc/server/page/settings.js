// The controls that survive a reload of this tab.

import { find } from "./dom.js";
import { shownCount, sort } from "./list.js";
import { chosenSettings, isServed, showSettings } from "./models.js";
import { library, recall, remember } from "./tab.js";
import { resize } from "./toolbar.js";

const CONTROLS = ["input", "view", "size", "order", "filter", "find"];
const MOST_RESTORED = 100; // cards, each of which is a request

const stored = JSON.parse(recall("settings")) ?? {};

function restore(name) {
  const control = find(`#${name}`);
  const isOffered = [...(control.options ?? [])].some(({ value }) => value === stored[name]);
  if (name in stored && (isOffered || !control.options)) control.value = stored[name];
}

// Call it once the models are listed, and any work is shown.
export function restoreSettings() {
  const work = library.current;
  if (work && !stored.input) find("#input").value = work.source.input;
  if (!work && isServed(stored.model)) showSettings(stored);
  if (work) CONTROLS.slice(1).forEach(restore);
  resize();
  if (work) sort(Math.min(stored.count ?? shownCount(), MOST_RESTORED));
}

restore("input");
window.addEventListener("pagehide", () => {
  const values = Object.fromEntries(CONTROLS.map((name) => [name, find(`#${name}`).value]));
  remember("settings", JSON.stringify({ ...values, ...chosenSettings(), count: shownCount() }));
});
