// Undo and redo: their buttons and keys, and saying what they did.

import { find } from "./dom.js";
import { allFinished, reporting, say } from "./notices.js";
import { library, whenChanged } from "./tab.js";

const travel = (way) =>
  reporting(async () => {
    await allFinished();
    await library.current?.[way]();
  });

export const undo = travel("undo");
const redo = travel("redo");

function offer(button, verb, label, keys) {
  button.ariaDisabled = !label; // a button that is really disabled would lose the keyboard's focus
  button.title = label ? `${verb} ${label} (${keys})` : keys;
}

whenChanged(
  (work) => work.last,
  (work) => {
    if (!work) return;
    offer(find("#undo"), "Undo", work.undoable, "Ctrl+Z");
    offer(find("#redo"), "Redo", work.redoable, "Ctrl+Shift+Z");
    const verb = { undid: "Undid", redid: "Redid" }[work.last?.verb];
    say(verb && `${verb} ${work.last.label}.`);
  },
);

find("#undo").onclick = () => undo();
find("#redo").onclick = () => redo();
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, input:not([type=checkbox])");
  if (isTyping || event.altKey || !(event.ctrlKey || event.metaKey)) return;
  // On a keyboard without Latin letters, the key's place counts.
  const key = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code.toLowerCase();
  const isZ = ["z", "keyz"].includes(key);
  if (!isZ && !(event.ctrlKey && ["y", "keyy"].includes(key))) return;
  event.preventDefault();
  if (isZ && !event.shiftKey) undo();
  else redo();
});
