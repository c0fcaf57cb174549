// The store of works in IndexedDB: each one's events, and a summary of it for the list.

const NAME = "twinarc-works";

export const finished = (request, event = "onsuccess") =>
  new Promise((resolve, reject) => {
    request[event] = () => resolve(request.result);
    request[event === "oncomplete" ? "onabort" : "onerror"] = () => reject(request.error);
  });

const eventsFrom = (id, start) => IDBKeyRange.bound([id, start], [id, Number.POSITIVE_INFINITY]);

export class Store {
  #database;
  #channel = new BroadcastChannel(NAME);

  // `listener` is called when another tab has written.
  watch(listener) {
    this.#channel.onmessage = listener;
  }

  list() {
    return this.#transact("readonly", (summaries) => finished(summaries.getAll()));
  }

  // A work's events from the number `start` on, or null if there is no such work.
  read(id, start) {
    return this.#transact("readonly", async (summaries, events) =>
      (await finished(summaries.getKey(id)))
        ? finished(events.getAll(eventsFrom(id, start)))
        : null,
    );
  }

  // Adds events to a work, unless it has other than `length` of them by now. True if it did.
  append(length, added, summary) {
    return this.#transact("readwrite", async (summaries, events) => {
      const stored = await finished(summaries.get(summary.id));
      if ((stored?.length ?? 0) !== length) return false;
      for (const [n, event] of added.entries()) events.put(event, [summary.id, length + n]);
      summaries.put({ ...summary, length: length + added.length }, summary.id);
      return true;
    });
  }

  // Deletes a work, unless it has more than `length` events by now. True if it is gone.
  remove(id, length) {
    return this.#transact("readwrite", async (summaries, events) => {
      if ((await finished(summaries.get(id)))?.length > length) return false;
      events.delete(eventsFrom(id, 0));
      summaries.delete(id);
      return true;
    });
  }

  async #transact(mode, action) {
    const names = ["summaries", "events"];
    const database = await this.#open();
    const transaction = database.transaction(names, mode, { durability: "strict" });
    const acting = action(...names.map((name) => transaction.objectStore(name))).catch((error) => {
      if (!transaction.error) transaction.abort(); // or half of it would be stored
      throw error;
    });
    const [result] = await Promise.all([acting, finished(transaction, "oncomplete")]);
    if (mode === "readwrite" && result) this.#channel.postMessage(null);
    return result;
  }

  // After a failure, or once the browser has closed the database, it is opened anew.
  #open() {
    const forget = () => {
      this.#database = null;
    };
    this.#database ??= openDatabase().then(
      (database) => {
        database.onclose = forget;
        database.onversionchange = () => {
          database.close();
          forget();
        };
        return database;
      },
      (error) => {
        forget();
        throw error;
      },
    );
    return this.#database;
  }
}

async function openDatabase() {
  const request = indexedDB.open(NAME, 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("summaries");
    request.result.createObjectStore("events");
  };
  return finished(request);
}
