// Parsing all sentences again: with another model, in another language, or over a treebank.

import { parseAll } from "./actions.js";
import { find } from "./dom.js";
import { chosenSettings, showSettings } from "./models.js";
import { allFinished, reporting, runJob } from "./notices.js";
import { library, whenChanged } from "./tab.js";
import { languageName } from "./wording.js";

async function parseWork(work, settings, options) {
  await allFinished();
  await runJob(`Parsing with ${settings.model}…`, async (job) => {
    find("#sentences").inert = true; // a correction made meanwhile would spoil the whole job
    try {
      await parseAll(work, settings, options, job);
    } finally {
      find("#sentences").inert = false;
    }
  });
}

// The pickers go back if this fails, so that they never name other than what gave the result.
export const changeSettings = reporting(async (wanted) => {
  showSettings(wanted);
  const [work, settings] = [library.current, chosenSettings()];
  if (!work) return;
  const label =
    settings.model === work.settings.model
      ? `the change of language to ${settings.language ? languageName(settings.language) : "automatic"}`
      : `the change of model to ${settings.model}`;
  try {
    await parseWork(work, settings, { label });
  } catch (error) {
    if (library.current) showSettings(library.current.settings);
    throw error;
  }
});

whenChanged(
  ({ settings }) => `${settings.model} ${settings.language}`,
  (work) => work && showSettings(work.settings),
);
find("#model").onchange = find("#language").onchange = () => changeSettings(chosenSettings());
find("#parse-again").onclick = reporting(() => {
  const { model, language } = library.current.settings;
  const options = { label: "parsing all again", treebankToo: true };
  return parseWork(library.current, { model, language }, options);
});
