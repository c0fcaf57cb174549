// Starts the page: the list of models, and the work that this tab had or that was changed last.

import "./toolbar.js";
import "./saved.js";
import { find } from "./dom.js";
import { showText } from "./input.js";
import { migrate } from "./migration.js";
import { modelsLoaded } from "./models.js";
import { reporting } from "./notices.js";
import { restoreSettings } from "./settings.js";
import { library, recall, remember, whenChanged, whenSwitched } from "./tab.js";

const NO_WORK = "none";

let sourceText = ""; // what the text area holds if the user has not typed in it

async function ownWork() {
  await migrate(library);
  // The first release's key is the start of the id that its work now has.
  const own = recall("work") ?? recall("tab");
  if (own === NO_WORK) return null;
  const summaries = await library.list();
  const summary = own ? summaries.find(({ id }) => id.startsWith(own)) : summaries[0];
  return summary ? library.find(summary.id) : null;
}

async function start() {
  // A browser that stores nothing has nothing to restore, and the first save will say so.
  const [work] = await Promise.all([ownWork().catch(() => null), modelsLoaded()]);
  if (library.current) return;
  library.show(work);
  restoreSettings();
}

whenChanged(
  (work) => work.id,
  (work) => remember("work", work?.id ?? NO_WORK),
);
whenSwitched((work) => {
  if (!work) return;
  const { name, bytes } = work.source;
  const [typed, text] = [find("#text").value, name ? "" : new TextDecoder().decode(bytes)];
  if (!text || ![text, sourceText, ""].includes(typed)) return;
  sourceText = text;
  if (typed !== text) showText(text);
});
reporting(start)().then(() => {
  find("main").ariaBusy = false;
});
