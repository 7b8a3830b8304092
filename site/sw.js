// FABIA Lab's service worker. It requests the page from the host on each visit,
// and serves the copy that offline.js stored if the host is unreachable, fails or hangs.

/** Milliseconds to wait for the host when there is a stored copy. */
const timeout = 3000;

/** @param {Request} request */
async function handleNavigation(request) {
  // As pagePath in download.js: "/lab/" and "/lab/index.html" are one page.
  const path = new URL(request.url).pathname.replace(/index\.html$/, "");
  const stored = await caches.match(path, { cacheName: `fabia ${path}`, ignoreVary: true });
  if (!stored) return fetch(request);
  // A response that followed a redirect may not answer a navigation, but a copy may.
  const fallback = new Response(stored.body, stored);
  const fromHost = fetch(request, { cache: "no-cache" }).then((response) => (response.status >= 500 ? fallback : response), () => fallback);
  return Promise.race([fromHost, new Promise((resolve) => setTimeout(resolve, timeout, fallback))]);
}

addEventListener("fetch", (/** @type {any} */ event) => {
  if (event.request.mode === "navigate") event.respondWith(handleNavigation(event.request));
});
