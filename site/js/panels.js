// Shows the panels that the state names, and arranges them for the window.
import { getElement, queryAll } from "./dom.js";

/** @import {Lab} from "./lab.js" */

/** The panels are side by side only if the stage has at least this size, in rem. */
const minStageWidth = 62;
const minStageHeight = 30;

/** Adds a column to the stage for each possible run. */
export function createRunColumns() {
  const template = /** @type {HTMLTemplateElement} */ (getElement("run-template"));
  for (const runIndex of [0, 1]) {
    const column = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
    column.dataset.run = String(runIndex);
    getElement("side").before(column);
  }
}

/** Until the engine has loaded, the panels are those of the mode Watch, less those that the address hides. */
function listInitialPanels() {
  const otherModes = ["race", "race-samples", "sweep", "sweep-charts", "over-widths", "repeats", "heatmap", "truth", "draw", "explain"];
  const hidden = new URLSearchParams(location.search).get("hide")?.split(",") ?? [];
  return Object.fromEntries([...otherModes, ...hidden].map((name) => [name, false]));
}

/** Returns whether each panel is shown. One that it does not name is. @param {Lab} lab */
function listShownPanels(lab) {
  /** @type {Record<string, boolean>} */
  const isShown = { ...(lab.state?.panels ?? listInitialPanels()) };
  const canShowSamples = !lab.getParameter("hide").split(",").includes("samples");
  const { filming, pinned } = getElement("stage").dataset;
  // Hovering opens the inspector only in place of the curves. Elsewhere it would move the unit from under the pointer.
  isShown.inspector = !filming && !isShown.explain && lab.frames.some((frame) => frame?.inspection) && (pinned !== undefined || isShown.curves);
  if (isShown.inspector) {
    isShown.samples ||= canShowSamples && (isShown.sweep || isShown.repeats);
    Object.assign(isShown, { curves: false, "sweep-charts": false, heatmap: false });
  }
  // Forcing a unit changes the samples, so they replace the mode's own panel.
  if (lab.getFrame()?.forced && !isShown.race && !isShown.explain) Object.assign(isShown, { samples: canShowSamples, truth: false, draw: false });
  return isShown;
}

/** Stacks the panels if they would be too small side by side. CSS cannot query the space below the stage's top. */
function updateStacking() {
  const stage = getElement("stage");
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const availableHeight = innerHeight - (stage.getBoundingClientRect().top + scrollY);
  const isTooSmall = stage.clientWidth < minStageWidth * rem || availableHeight < minStageHeight * rem;
  stage.classList.toggle("stacked", isTooSmall && !stage.querySelector(".enlarged"));
}

/** @param {Lab} lab */
export function mountPanels(lab) {
  function updatePanels() {
    const isShown = listShownPanels(lab);
    for (const panel of queryAll("[data-panel]")) panel.toggleAttribute("hidden", isShown[panel.dataset.panel ?? ""] === false);
    queryAll(".run")[1].toggleAttribute("hidden", lab.mode !== "race");
    Object.assign(document.body.dataset, { status: lab.status, mode: lab.mode });
    document.documentElement.dataset.theme = lab.getParameter("theme");
  }
  new ResizeObserver(() => requestAnimationFrame(updateStacking)).observe(getElement("stage"));
  addEventListener("resize", updateStacking);
  lab.on("change", updatePanels);
  updatePanels();
  updateStacking();
}
