// The browser's storage for all labs at this origin. Its keys are "work NOTEBOOK_ID", "figures NOTEBOOK_ID PIN_KEY" and "points REPORT_DIGEST".
import { createStore, delMany, entries, getMany, keys } from "idb-keyval";

/** @import {Pin, StoredWork} from "./course.js" */

export const store = createStore("fabia-lab-2", "entries");
/** Storage format 1, which app/notebook migrates. Packs that were handed out with it still use it. */
const format1Store = createStore("fabia-lab", "notebook");

/** Returns the values whose keys start with prefix, by the rest of their key. @param {string} prefix @returns {Promise<Record<string, any>>} */
export async function readByPrefix(prefix) {
  const matching = (await keys(store)).map(String).filter((key) => key.startsWith(prefix));
  const values = await getMany(matching, store);
  return Object.fromEntries(matching.map((key, index) => [key.slice(prefix.length), values[index]]));
}

/** @returns {Promise<Record<string, StoredWork>>} */
export const readNotebooks = () => readByPrefix("work ");

/** @returns {Promise<{student?: string, answers: Record<string, string>, pins: Record<string, Pin>}>} */
export async function readFormat1() {
  const all = await entries(format1Store);
  const selectEntries = (/** @type {string} */ prefix) => Object.fromEntries(all.filter(([key]) => String(key).startsWith(prefix)));
  return { student: selectEntries("student").student, answers: selectEntries("answer "), pins: selectEntries("pin ") };
}

/** @param {string[]} entryKeys */
export const deleteFormat1 = (entryKeys) => delMany(entryKeys, format1Store);

/** @param {Record<string, Pin>} pins */
export const omitFigures = (pins) => Object.fromEntries(Object.entries(pins).map(([key, pin]) => [key, { ...pin, figures: undefined }]));
