// Warnings of text in a language that it was not parsed as, each with the way out.

import { findForeign } from "./api.js";
import { find } from "./dom.js";
import { changeSettings } from "./parsing.js";
import { library, whenChanged } from "./tab.js";
import { foreignWarning, languageName } from "./wording.js";

const SAMPLED_SENTENCES = 30;

// `box` has a paragraph and a button. `chooseLanguage` is for one that the model has.
export function showForeign(box, subject, foreign, chooseLanguage) {
  box.hidden = !foreign;
  if (!foreign) return;
  const { model } = library.current.settings;
  const button = find("button", box);
  find("p", box).textContent = foreignWarning(subject, foreign, model);
  box.classList.toggle("named", foreign.language !== null);
  button.hidden = !foreign.model;
  if (foreign.model === model) {
    button.textContent = `Parse as ${languageName(foreign.language)}`;
    button.onclick = () => chooseLanguage(foreign.language);
  } else if (foreign.model) {
    button.textContent = `Use ${foreign.model}`;
    button.onclick = () => changeSettings({ model: foreign.model });
  }
}

// Short sentences show their language only together, so the opening is judged as a whole too.
async function judgeOpening(work) {
  showForeign(find("#foreign"));
  if (!work) return;
  const { settings, records } = work;
  const opening = records.slice(0, SAMPLED_SENTENCES).map(({ entry }) => entry);
  const judged = opening.filter(({ language }) => !(settings.language && language));
  const text = judged.map((entry) => entry.text).join("\n");
  const foreign = await findForeign(text, settings).catch(() => null); // the cards report failures
  const now = library.current?.settings;
  if (
    work !== library.current ||
    now.model !== settings.model ||
    now.language !== settings.language
  )
    return;
  showForeign(find("#foreign"), "This text", foreign, (language) =>
    changeSettings({ model: settings.model, language }),
  );
}

whenChanged(({ settings }) => `${settings.model} ${settings.language}`, judgeOpening);
