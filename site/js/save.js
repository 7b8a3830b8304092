// Hands a file to the browser to save.
import { createElement } from "./dom.js";
import { showNotice } from "./notice.js";
import { isSandboxAllowed } from "./sandbox.js";

/** Milliseconds for which a download's URL stays valid. */
const urlLifetime = 60_000;

/** Returns a sentence that says what happened, for a dialog's status line. @param {string} name @param {BlobPart} content */
export function saveFile(name, content) {
  const isAllowed = isSandboxAllowed("allow-downloads");
  if (isAllowed === false) throw new Error("This frame's sandbox lacks allow-downloads, so nothing can be saved. Open the lab in a tab of its own");
  const href = URL.createObjectURL(new Blob([content]));
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), urlLifetime);
  if (isAllowed) return `Saved ${name}.`;
  // A cross-origin frame cannot read its sandbox, and a blocked download raises no error.
  const message = `Offered ${name} to the browser. If it does not arrive, this frame's sandbox lacks allow-downloads: open the lab in a tab of its own.`;
  if (!document.querySelector("dialog[open]")) showNotice(message);
  return message;
}
