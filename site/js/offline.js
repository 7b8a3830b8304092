// Stores a hosted page for visits without a network: download.js stores each file, and sw.js serves the page itself.
import { fetchCompressed, files, manifestText, offlineCache, pagePath } from "./download.js";

/** @import {Lab} from "./lab.js" */

/** Milliseconds before unrequested files are fetched, so that they do not compete with the first load. */
const prefetchDelay = 15_000;

async function storeSite() {
  const cache = await offlineCache;
  if (!cache) return;
  await navigator.serviceWorker.register("sw.js");
  const page = await fetch(location.pathname, { cache: "no-cache" });
  if (!(await page.clone().text()).includes(manifestText)) return;
  await cache.put(pagePath, page);
  const currentURLs = [pagePath, ...Object.values(files).map(({ path }) => path ?? "")].map((path) => new URL(path, location.href).href);
  for (const request of await cache.keys()) if (!currentURLs.includes(request.url)) await cache.delete(request);

  await new Promise((resolve) => setTimeout(resolve, prefetchDelay));
  if (/** @type {any} */ (navigator).connection?.saveData) return;
  for (const name of Object.keys(files)) await fetchCompressed(name, { quiet: true });
}

/** @param {Lab} lab */
export function mountOffline(lab) {
  // If this fails, the page still works with a network.
  lab.addEventListener("start", () => storeSite().catch(() => {}), { once: true });
}
