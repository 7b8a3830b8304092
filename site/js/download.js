// Loads the site's programs, data and lessons, whether they are inside this file (a pack) or beside it.
// app/pack writes the manifest. Every file is gzipped, and its path changes with its contents.
import { getElement } from "./dom.js";
import { compile, inflate } from "./inflate.js";

/** @typedef {{settings: string, lessons: "shipped" | "own" | "none"}} Pack */

export const manifestText = getElement("manifest").textContent ?? "";
/** @type {{files: Record<string, {path?: string, size: number, hash: string}>, lab: Pack | null}} */
const manifest = JSON.parse(manifestText);

export const { files } = manifest;
/** A teacher's choices, or null in the site as it is shipped. */
export const packConfig = manifest.lab;
/** Fires "progress" with the file's name and the fraction of it that has arrived. */
export const downloadEvents = new EventTarget();

/** The page's path, which is the same with and without "index.html". */
export const pagePath = location.pathname.replace(/index\.html$/, "");

/** Where a hosted page keeps its files for a visit without a network, if the browser allows that. */
export const offlineCache = (async () => (files.page.path ? caches.open(`fabia ${pagePath}`) : null))().catch(() => null);

/** @type {Record<string, string>} */
const fileTitles = { engine: "The engine", view: "The drawing program", files: "The file program", "lessons.json": "The lessons" };

/** @param {string} name */
function describeLoadFailure(name) {
  if (location.protocol === "file:") return "This folder needs a web server. To open the lab from a disk, make it one file with “fabia pack”";
  if (origin === "null") return "This frame's sandbox lacks allow-same-origin, so the lab cannot load its files";
  return `${fileTitles[name] ?? `The file “${name}”`} could not be loaded. Check the connection and try again`;
}

/** A missing file may mean that the host has a newer build. This also replaces a stale copy of the page in the browser's cache. */
async function isOutdated() {
  const response = await fetch(location.href, { cache: "reload" }).catch(() => null);
  return response?.ok === true && !(await response.text()).includes(manifestText);
}

/** @param {string} name @param {string} path @param {AbortSignal | undefined} signal @param {(fraction: number) => void} onProgress */
async function downloadFile(name, path, signal, onProgress) {
  let receivedBytes = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      receivedBytes += chunk.length;
      onProgress(receivedBytes / files[name].size);
      stream.enqueue(chunk);
    },
  });
  const blob = await fetch(path, { signal })
    .then((response) => (response.ok ? new Response(response.body?.pipeThrough(counter)).blob() : null))
    .catch(() => null);
  signal?.throwIfAborted();
  // Some hosts answer for a missing file with a page.
  if (blob?.size === files[name].size) return blob;
  if (!(await isOutdated())) throw new Error(describeLoadFailure(name));
  // Without an engine there is no work to lose.
  if (name === "engine") location.reload();
  throw new Error("The site has been updated since this page was opened. Reload the page");
}

/** Files that were fetched before anything asked for them. @type {Map<string, {blob: Promise<Blob>, cancel: AbortController}>} */
const prefetches = new Map();

/** Fetches files one after another, so that the first is not kept waiting by the rest. @param {string[]} names */
export function prefetchFiles(names) {
  /** @type {Promise<unknown>} */
  let previous = Promise.resolve();
  for (const name of names) {
    const path = files[name]?.path;
    if (!path || prefetches.has(name)) continue;
    const cancel = new AbortController();
    const blob = previous.then(() => fetchHosted(name, path, { signal: cancel.signal }));
    prefetches.set(name, { blob, cancel });
    previous = blob.catch(() => {});
  }
}

/** Returns a file as it is stored, gzipped. @param {string} name @param {{signal?: AbortSignal, quiet?: boolean}} [options] */
export async function fetchCompressed(name, { signal, quiet } = {}) {
  if (!files[name]) throw new Error(`This copy of the lab was saved without “${name}”`);
  const { path } = files[name];
  if (!path) return fromBase64(getElement(`file-${name}`).textContent ?? "");
  const prefetched = prefetches.get(name);
  if (!prefetched) return fetchHosted(name, path, { signal, quiet });
  prefetches.delete(name);
  signal?.addEventListener("abort", () => prefetched.cancel.abort());
  return prefetched.blob;
}

/** @param {string} name @param {string} path @param {{signal?: AbortSignal, quiet?: boolean}} options */
async function fetchHosted(name, path, { signal, quiet }) {
  const cache = await offlineCache;
  const cached = await cache?.match(path).catch(() => null);
  if (cached) return cached.blob();
  const blob = await downloadFile(name, path, signal, (fraction) => quiet || downloadEvents.dispatchEvent(new CustomEvent("progress", { detail: { name, fraction } })));
  // A full disk costs only the offline copy.
  cache?.put(path, new Response(blob)).catch(() => {});
  return blob;
}

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Blob([bytes]);
}

/** @type {Map<string, Promise<any>>} */
const loadCache = new Map();

/** Caches a success, but not a failure. @template T @param {string} name @param {() => Promise<T>} load @returns {Promise<T>} */
function memoizeLoad(name, load) {
  const loading = loadCache.get(name) ?? load();
  loadCache.set(name, loading);
  loading.catch(() => loadCache.delete(name));
  return loading;
}

/** Returns a worker's program. A pack has only "files", which holds the engine too. @param {"engine" | "files"} role */
export async function compileProgram(role) {
  const name = files[role] ? role : "files";
  return { role, code: await memoizeLoad(name, async () => compile(await fetchCompressed(name))) };
}

/** Returns the bytes of a data set, a model or the lessons. @param {string} name @param {AbortSignal} [signal] */
export const fetchAsset = (name, signal) => memoizeLoad(name, async () => new Uint8Array(await inflate(await fetchCompressed(name, { signal })).arrayBuffer()));
