// Requests to the server. A failure is an Error whose message can be shown as it is.

export const MAX_BYTES = 4 * 2 ** 20; // the server's limit on a request
const BATCH_CHARACTERS = 100_000;
const NO_ANSWER = "The server does not answer. Check that twinarc serve is still running.";

// What the server will not do however often it is asked.
export class Refusal extends Error {}

function unreachable(error) {
  throw error.name === "AbortError" ? error : new Error(NO_ANSWER);
}

async function call(path, options) {
  const response = await fetch(path, options).catch(unreachable);
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const Failure = [400, 413].includes(response.status) ? Refusal : Error;
  throw new Failure(detail ?? `The server answered with the status ${response.status}.`);
}

async function post(path, request, signal) {
  const response = await call(path, { method: "POST", body: JSON.stringify(request), signal });
  return response.json().catch(unreachable);
}

export const listModels = async () => (await call("models")).json().catch(unreachable);

// `settings` has the model and language of a work, among other things.
const naming = ({ model, language }) => ({ model, language });

export const describeSentence = ({ entry, origin }, previous, settings) =>
  post("page/sentence", { ...naming(settings), entry, origin, previous });

export const editEntry = (entry, edits, settings) =>
  post("page/edit", { ...naming(settings), entry, edits });

export const findForeign = (text, settings) => post("page/foreign", { ...naming(settings), text });

// Yields { entries, done } as the server gets through the source.
export async function* openSource({ name, input, bytes }, { model, language }, signal) {
  const query = new URLSearchParams({ name, input, model, ...(language && { language }) });
  const response = await call(`page/open?${query}`, { method: "POST", body: bytes, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const part of lines.map((line) => JSON.parse(line))) {
      signal.throwIfAborted();
      if (part.detail) throw new Refusal(part.detail);
      yield part;
    }
  }
}

// One result for each entry. `job` has a signal, and is told of the progress.
export async function inBatches(entries, settings, output, job) {
  const results = [];
  while (results.length < entries.length) {
    let end = results.length;
    for (let size = 0; end < entries.length && size < BATCH_CHARACTERS; end++) {
      size += entries[end].conllu.length;
    }
    const request = { ...naming(settings), output, entries: entries.slice(results.length, end) };
    results.push(...(await post("page/sentences", request, job.signal)));
    job.report(end / entries.length);
  }
  job.signal.throwIfAborted();
  return results;
}
