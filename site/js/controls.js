// The toolbar and the timeline.
import { coalesceCalls, createElement, formatNumber, getElement, getInput, queryAll, setText } from "./dom.js";
import { files } from "./download.js";
import { openOwn } from "./own.js";
import { openSettings } from "./settings.js";

/** @import {Lab} from "./lab.js" */

/** @param {Lab} lab */
export function mountControls(lab) {
  mountPlayback(lab);
  for (const select of queryAll("select[data-option]")) mountSelect(lab, /** @type {HTMLSelectElement} */ (select));
  // A pack offers its own data, and only those shipped sets that it contains.
  for (const option of queryAll("#data [data-file]")) {
    const isMissing = !files[/** @type {HTMLOptionElement} */ (option).value];
    Object.assign(option, { hidden: isMissing, disabled: isMissing });
  }
  mountShrinkage(lab);
  mountFolding(lab);
  mountTimeline(lab);
}

/** @param {Lab} lab */
function mountPlayback(lab) {
  const isRunning = () => lab.frames.some((frame) => frame?.status === "running") || lab.queue.isRunning;
  const hasEnded = () => lab.frames.every((frame) => frame?.status === "done" || frame?.status === "error");
  getElement("play").onclick = () => {
    if (isRunning()) return lab.broadcast("pause");
    return hasEnded() && lab.queue.unfinished === 0 ? lab.dispatch({ kind: "replay" }) : lab.broadcast("play");
  };
  getElement("step").onclick = () => lab.broadcast("step");
  getElement("reset").onclick = () => lab.dispatch({ kind: "reset" });
  getElement("reseed").onclick = () => lab.broadcast("reseed");
  getElement("cancel-download").onclick = () => lab.download?.abort();
  lab.on("change", () => {
    getElement("cancel-download").hidden = !lab.download;
    getElement("play").ariaLabel = isRunning() ? "Pause" : "Play";
    getElement("play").classList.toggle("running", isRunning());
    for (const id of ["play", "reset", "timeline-slider"]) getInput(id).disabled = !lab.getFrame();
    getInput("step").disabled = !lab.getFrame() || hasEnded();
  });
}

/** @param {string} name @param {string} value */
function formatOption(name, value) {
  const text = /^\d+$/.test(value) ? formatNumber(Number(value)) : value;
  return name === "speed" ? `${text} a second` : text;
}

/** A list of preset values, which also shows any other value that is in force. @param {Lab} lab @param {HTMLSelectElement} select */
function mountSelect(lab, select) {
  const name = select.dataset.option ?? "";
  const customOption = createElement("option", {});
  let shownValue = "";
  let pendingCount = 0;
  function showValue() {
    const value = (name !== "data" && lab.getFrame()?.inForce[name]) || lab.getParameter(name);
    if (pendingCount > 0 || !value || (value === shownValue && select.value === value)) return;
    customOption.remove();
    if (![...select.options].some((option) => option.value === value)) {
      select.prepend(Object.assign(customOption, { value, text: formatOption(name, value) }));
    }
    select.value = value;
    shownValue = value;
  }
  select.onchange = async () => {
    const { action } = select.selectedOptions[0].dataset;
    if (action) {
      showValue();
      return action === "own" ? openOwn() : openSettings(lab, name);
    }
    if (name === "data") lab.download?.abort();
    pendingCount++;
    try {
      await lab.chooseOption(name, select.value);
    } finally {
      pendingCount--;
      showValue();
    }
  };
  lab.on("change", showValue);
}

/**
 * Calls action on a slider's events of one type. The returned function shows a live value on the slider,
 * and returns false instead while the visitor drags it or an action is pending.
 * @param {Lab} lab @param {HTMLInputElement} slider @param {"input" | "change"} type @param {(value: string) => Promise<unknown>} action
 */
function bindSlider(lab, slider, type, action) {
  let isDragging = false;
  let pendingCount = 0;
  const sendValue = coalesceCalls(action);
  slider.addEventListener("input", () => (isDragging = true));
  for (const endType of ["change", "pointerup"]) slider.addEventListener(endType, () => (isDragging = false));
  slider.addEventListener(type, async () => {
    pendingCount++;
    try {
      await sendValue(slider.value);
    } finally {
      pendingCount--;
      lab.emit("change");
    }
  });
  return (/** @type {string} */ value) => {
    if (isDragging || pendingCount > 0) return false;
    slider.value = value;
    return true;
  };
}

/** On a phone the settings are folded away, except in an exercise, which is about the few that it leaves. @param {Lab} lab */
function mountFolding(lab) {
  const button = getElement("unfold-controls");
  button.onclick = () => (button.ariaExpanded = String(button.ariaExpanded !== "true"));
  lab.on("state", () => (button.hidden = lab.getParameter("lock") !== ""));
}

/** @param {Lab} lab */
function mountShrinkage(lab) {
  const slider = getInput("shrinkage");
  const showValue = bindSlider(lab, slider, "change", (value) => lab.chooseOption("shrinkage", value));
  slider.oninput = () => setText(getElement("shrinkage-value"), slider.value);
  lab.on("change", () => {
    const frame = lab.getFrame();
    if (frame && showValue(frame.inForce.shrinkage)) setText(getElement("shrinkage-value"), frame.readouts.shrinkage);
  });
}

/** @param {Lab} lab */
function mountTimeline(lab) {
  const slider = getInput("timeline-slider");
  const showStep = bindSlider(lab, slider, "input", (step) => lab.broadcast("seek", Number(step)));
  getElement("undo-changes").onclick = () => lab.dispatch({ kind: "undo" });
  lab.on("change", () => {
    const frame = findLongestRun(lab.frames);
    if (!frame) return;
    slider.max = String(frame.steps);
    if (!frame.seeking || frame.status === "running") showStep(String(frame.step));
    slider.ariaValueText = `step ${formatNumber(slider.valueAsNumber)} of ${formatNumber(frame.steps)}`;
    getElement("undo-changes").hidden = !lab.getFrame()?.changes;
  });
}

/** Returns the frame that the timeline follows. @param {Lab["frames"]} frames */
export const findLongestRun = ([main, rival]) => (main && rival && rival.steps > main.steps ? rival : main);
