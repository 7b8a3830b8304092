// The text around the drawing, and what a screen reader hears. The engine writes all of it.
import { findLongestRun } from "./controls.js";
import { getElement, getRunIndex, queryAll, resizeChildren, setText } from "./dom.js";
import { showSampleTable } from "./samples.js";
import { showTerms } from "./terms.js";

/** @import {Lab} from "./lab.js" */
/** @import {Frame} from "./types.js" */
/** @import {View} from "./view.js" */

/** The milliseconds between a running lab's announcements to a screen reader. */
const announcementInterval = 10_000;

/** Shows the text of the runs' frames: the live ones, or those of a film. @param {(Frame | undefined)[]} frames */
export function showFrames(frames) {
  const [main] = frames;
  if (!main) return;
  for (const element of queryAll("[data-readout]")) {
    setText(element, frames[getRunIndex(element)]?.readouts[element.dataset.readout ?? ""] ?? "");
  }
  for (const [runIndex, column] of queryAll(".run").entries()) {
    const title = frames[runIndex]?.readouts.title;
    queryAll("[role=application]", column)[0].ariaLabel = `${title}. Arrow keys inspect its units.`;
    queryAll(".topics", column)[0].ariaLabel = `${title}: the first layer's units`;
  }
  for (const list of queryAll("[data-list]")) showList(list, frames[getRunIndex(list)]);
  showSampleTable(main);
  showPhases(findLongestRun(frames) ?? main);
  setText(getElement("narration"), frames.map((frame) => frame?.narration).join(" "));
  setText(getElement("progress"), frames.map((frame) => frame?.progress).join(" · "));
  setText(getElement("notes"), frames.flatMap((frame) => frame?.notes ?? []).join(" "));
}

/** A list replaces the plot of the same name unless the data is pictures. @param {HTMLElement} list @param {Frame | undefined} frame */
function showList(list, frame) {
  if (!frame) return;
  const name = list.dataset.list ?? "";
  list.toggleAttribute("hidden", frame.look === "pictures" || (list.matches("#samples *") && Boolean(frame.table)));
  list.parentElement?.querySelector(`[data-draw=${name}]`)?.toggleAttribute("hidden", frame.look !== "pictures");
  // A list for screen readers only is not updated ten times a second.
  const isIdle = list.matches(".visually-hidden") && frame.status === "running";
  if (!isIdle && !list.closest("[hidden]")) showTerms(list, frame.lists[name] ?? [], frame.inspection?.unit);
}

/** Names the schedule's phases under the timeline, if there are several. @param {Frame} frame */
function showPhases({ phases, step, steps }) {
  const shownPhases = phases && phases.length > 1 ? phases : [];
  resizeChildren(getElement("phases"), shownPhases.length, "li").forEach((item, index) => {
    const { name, from, to } = shownPhases[index];
    setText(item, name);
    item.style.flexGrow = String(to - from);
    item.classList.toggle("short", to - from < steps / 10);
    item.ariaCurrent = step > from && step <= to ? "step" : null;
  });
}

/** @param {Lab} lab @param {View} view */
export function mountReadouts(lab, view) {
  let announced = { status: "", time: 0 };
  lab.on("change", () => {
    for (const list of queryAll(".topics")) {
      const isDrawn = view.available || view.loading;
      list.classList.toggle("visually-hidden", isDrawn);
      list.tabIndex = isDrawn ? -1 : 0;
    }
    if (!getElement("stage").dataset.filming) showFrames(lab.frames);
    if (lab.status === "running" && announced.status === "running" && performance.now() - announced.time < announcementInterval) return;
    announced = { status: lab.status, time: performance.now() };
    setText(getElement("run-announcement"), lab.frames.map((frame) => frame?.summary ?? "").join(" "));
  });
}
