// Keeps the work in the browser. Each tab saves under a key of its own, so that two tabs never
// overwrite each other, and a new tab starts from the work that was saved last.

const STORE = "work";
const TABS_KEPT = 10;
const [OWN_KEY, LATEST_KEY] = ["twinarc-tab", "twinarc-latest"];

let database;

const finished = (request, event = "onsuccess") =>
  new Promise((resolve, reject) => {
    request[event] = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

async function store(mode) {
  if (!database) {
    const request = indexedDB.open("twinarc");
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    database = finished(request);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

export async function loadWork() {
  const key = sessionStorage.getItem(OWN_KEY) ?? localStorage.getItem(LATEST_KEY);
  return key && finished((await store("readonly")).get(key));
}

// A key is the time of saving, so the oldest sort first. The page's first save takes a new key,
// because a duplicated tab inherits the old one.
let key;

export async function saveWork(work) {
  const inherited = key ? null : sessionStorage.getItem(OWN_KEY);
  key ??= new Date().toISOString();
  const works = await store("readwrite");
  works.put(work, key);
  // After a reload, the old key was this tab's own.
  if (inherited && performance.getEntriesByType("navigation")[0]?.type === "reload") {
    works.delete(inherited);
  }
  works.getAllKeys().onsuccess = ({ target }) => {
    for (const old of target.result.slice(0, -TABS_KEPT)) if (old !== key) works.delete(old);
  };
  await finished(works.transaction, "oncomplete");
  sessionStorage.setItem(OWN_KEY, key);
  localStorage.setItem(LATEST_KEY, key);
}
