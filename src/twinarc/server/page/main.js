// Starts the page: the list of models, and the work from before a reload.

import { Refusal } from "./api.js";
import { find } from "./dom.js";
import { showText } from "./input.js";
import { isServed, modelsLoaded } from "./models.js";
import { reporting } from "./notices.js";
import { changeModel } from "./parsing.js";
import { loadWork } from "./storage.js";
import { restoreSettings } from "./toolbar.js";
import { replaceWork, work } from "./work.js";

async function start() {
  // A browser that stores nothing has nothing to restore, and the first save will say so.
  const [saved] = await Promise.all([loadWork().catch(() => null), modelsLoaded()]);
  if (!saved || work) return;
  replaceWork(saved);
  restoreSettings();
  const { name, bytes } = saved.source;
  if (!name && !find("#text").value) showText(new TextDecoder().decode(bytes));
  if (!isServed(saved.model)) {
    throw new Refusal(`This work is by ${saved.model}, which the server lacks. Choose a model.`);
  }
}

const chooseModel = reporting(changeModel);
find("#model").onchange = ({ target }) => chooseModel(target.value);
reporting(start)();
