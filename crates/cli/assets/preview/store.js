// What was typed, kept in the browser and shared between its tabs. `localStorage` is too small for long values.

/** @import { Draft } from "./tabs.js" */

const TABLE = "drafts";

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

const opening = indexedDB.open("promptc");
opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
const database = resultOf(opening);
const otherTabs = new BroadcastChannel("promptc");

/**
 * @param {string} key
 * @returns {Promise<Draft | undefined>}
 */
export async function load(key) {
  return resultOf((await database).transaction(TABLE).objectStore(TABLE).get(key));
}

/**
 * @param {string} key
 * @param {Draft} draft
 */
export async function save(key, draft) {
  otherTabs.postMessage({ key, draft });
  const transaction = (await database).transaction(TABLE, "readwrite");
  transaction.objectStore(TABLE).put(draft, key);
  transaction.commit();
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {(key: string, draft: Draft) => void} listener */
export function onSavedElsewhere(listener) {
  otherTabs.onmessage = ({ data }) => listener(data.key, data.draft);
}
