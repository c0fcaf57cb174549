// This tab's library, and what the tab remembers through a reload.

import { Library } from "./library.js";
import { Store } from "./storage.js";

export const library = new Library(new Store());

// A browser may refuse storage. The page says so for the work, and the rest can be done without.
export function recall(name) {
  try {
    return sessionStorage.getItem(`twinarc-${name}`);
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    sessionStorage.setItem(`twinarc-${name}`, value);
  } catch {}
}

// Calls `listener(work)` with the current work, or null, whenever `keyOf` gives another value.
export function whenChanged(keyOf, listener) {
  let seen = [null];
  library.watch(() => {
    const work = library.current;
    const now = work ? [work, keyOf(work)] : [null];
    if (now[0] === seen[0] && now[1] === seen[1]) return;
    seen = now;
    listener(work);
  });
}

export const whenSwitched = (listener) => whenChanged(() => null, listener);

// A tab that the browser has put to sleep hears nothing from the others.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) library.sync();
});
window.addEventListener("beforeunload", (event) => {
  const isAtRisk = (work) => !work.failure || !work.summary.downloaded;
  if (library.unsaved.some(isAtRisk)) event.preventDefault();
});
