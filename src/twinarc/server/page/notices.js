// What floats over the page, and so is in view wherever it is scrolled: a failure, progress,
// and what was just done.

import { Refusal } from "./api.js";
import { find } from "./dom.js";
import { capitalised } from "./wording.js";

let running; // the controller of the long job, of which there is at most one
const unfinished = new Set();

function showFailure(message, retry) {
  find("#alert").hidden = false;
  find("#error").textContent = message;
  find("#retry").hidden = !retry;
  find("#retry").onclick = retry;
}

function dismiss() {
  find("#alert").hidden = true;
  find("#error").textContent = "";
}

// Says what was done, with a button if there is a way to `takeBack`. No message hides it.
export function say(message = "", takeBack = null) {
  find("#said").hidden = !message;
  find("#saying").textContent = message;
  find("#take-back").hidden = !takeBack;
  find("#take-back").onclick = takeBack;
}

// Wraps an action so that its failure is shown, with a retry where that could help.
export function reporting(action) {
  return async function attempt(...given) {
    dismiss();
    try {
      await action(...given);
    } catch (error) {
      if (error.name === "AbortError") return;
      const message = error.file ? `${error.file}: ${error.message}` : capitalised(error.message);
      showFailure(message, error instanceof Refusal ? null : () => attempt(...given));
    }
  };
}

// Notes a change that is under way, so that a download or an undo can wait for it.
export function tracked(promise) {
  const forget = () => unfinished.delete(promise);
  unfinished.add(promise);
  promise.then(forget, forget);
  return promise;
}

export async function allFinished() {
  while (unfinished.size) {
    await Promise.allSettled(unfinished);
    // Whoever began to wait earlier goes first, and may start a change that this must wait for.
    await new Promise((resolve) => setTimeout(resolve));
  }
}

export const stopJob = () => running?.abort();

// Runs `action({ signal, report })` under a progress bar. It stops the job before it.
export async function runJob(title, action) {
  stopJob();
  const controller = new AbortController();
  running = controller;
  find("#job").hidden = false;
  find("#job-title").textContent = title;
  find("#progress").removeAttribute("value");
  const report = (done) => {
    find("#progress").value = done;
    find("#job-title").textContent = `${title} ${Math.floor(100 * done)}%`;
  };
  try {
    return await tracked(action({ signal: controller.signal, report }));
  } finally {
    if (running === controller) find("#job").hidden = true;
  }
}

find("#dismiss").onclick = dismiss;
find("#stop").onclick = stopJob;
find("#understood").onclick = () => say();
