// Opens the site's gzipped files, in the page or in the view's iframe.

const requiredBrowsers = "The lab needs Chrome 111, Firefox 121 or Safari 16.4, or newer";

/** @param {Blob} gzipped @param {string} [type] */
export function inflate(gzipped, type = "application/octet-stream") {
  if (!globalThis.DecompressionStream) throw new Error(`This browser is too old. ${requiredBrowsers}`);
  return new Response(gzipped.stream().pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": type } });
}

/** @param {Blob} gzipped */
export function compile(gzipped) {
  if (!globalThis.WebAssembly) throw new Error("The lab needs WebAssembly, which is switched off in this browser, perhaps by a lockdown or security mode");
  return WebAssembly.compileStreaming(inflate(gzipped, "application/wasm")).catch((cause) => {
    throw new Error(`This browser, or the policy of the page around the lab, refused its WebAssembly. ${requiredBrowsers} (${cause.message})`);
  });
}
