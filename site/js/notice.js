// The alert in which the page reports errors.
import { getElement } from "./dom.js";
import { StoppedError } from "./program.js";

/** @import {Lab} from "./lab.js" */
/** @typedef {{label: string, act: () => void}} Remedy */

/** @param {unknown} error */
export function formatError(error) {
  const text = error instanceof Error ? error.message : String(error);
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

/** @param {unknown} error @param {Remedy} [fallback] what to offer, unless the error has its own remedy */
export function showNotice(error, fallback) {
  const remedy = /** @type {{remedy?: Remedy}} */ (error)?.remedy ?? fallback;
  getElement("notice-text").textContent = formatError(error);
  const button = getElement("notice-action");
  button.hidden = !remedy;
  button.textContent = remedy?.label ?? "";
  button.onclick = () => {
    dismissNotice();
    remedy?.act();
  };
  getElement("notice").hidden = false;
}

export function dismissNotice() {
  getElement("notice").hidden = true;
}

/** @param {Lab} lab */
export function mountNotice(lab) {
  let failure = "";
  lab.on("frame", () => {
    const summary = lab.frames.find((frame) => frame?.status === "error")?.summary ?? "";
    if (summary && summary !== failure) showNotice(summary);
    if (!summary && failure && getElement("notice-text").textContent === formatError(failure)) dismissNotice();
    failure = summary;
  });
  getElement("notice-close").onclick = dismissNotice;
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    // A stopped worker was either terminated deliberately or has reported its own crash.
    if (!(event.reason instanceof StoppedError)) showNotice(event.reason);
  });
}
