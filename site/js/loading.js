// What the page says while its programs and data load.
import { getElement, queryAll, setText } from "./dom.js";
import { downloadEvents, packConfig, prefetchFiles } from "./download.js";

/** @import {Lab} from "./lab.js" */
/** @import {View} from "./view.js" */

/** @type {Record<string, string>} */
const programMessages = { engine: "Loading the engine", view: "Loading the drawing; training does not wait for it" };

/** The address and the pack's settings, of which the first value counts. Only the engine validates them. */
const initialSettings = new URLSearchParams(`${location.search}&${packConfig?.settings ?? ""}`);
const initialData = initialSettings.get("data") ?? "mnist";

/** Starts the downloads that the engine will probably ask for, so that none waits for the previous one to be processed. */
export function prefetch() {
  const hasView = !initialSettings.get("hide")?.split(",").includes("view");
  prefetchFiles(["engine", initialData, ...(hasView ? ["view"] : [])]);
}

/** @param {Lab} lab @param {View} view */
export function mountLoading(lab, view) {
  // The first frame replaces this sentence.
  const noun = queryAll("#data option").find((option) => option.getAttribute("value") === initialData)?.dataset.noun ?? "examples";
  const narration = getElement("narration");
  setText(narration, `A network is about to learn ${noun}, here in your browser.`);
  lab.on("change", () => {
    getElement("loading").hidden = lab.status !== "loading" && !view.loading;
    if (lab.status === "error" && !lab.getFrame()) setText(narration, "No run has started.");
  });
  downloadEvents.addEventListener("progress", (event) => {
    const { name, fraction } = /** @type {CustomEvent} */ (event).detail;
    setText(getElement("loading-text"), programMessages[name] ?? "Loading the examples");
    /** @type {HTMLProgressElement} */ (getElement("loading-bar")).value = fraction;
  });
}
