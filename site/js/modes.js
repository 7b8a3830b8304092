// The row of experiments, and the list of a mode's presets.
import { queryAll, getElement, createElement } from "./dom.js";

/** @import {Lab} from "./lab.js" */

/** @param {Lab} lab */
export function mountModes(lab) {
  const buttons = queryAll("button[data-mode]");
  for (const button of buttons) button.onclick = () => button.dataset.mode !== lab.mode && lab.dispatch({ kind: "enter", mode: button.dataset.mode });
  const presets = /** @type {HTMLSelectElement} */ (getElement("race-preset"));
  presets.onchange = () => lab.dispatch({ kind: "enter", mode: lab.mode, preset: presets.value });
  lab.on("state", () => {
    for (const button of buttons) {
      button.ariaPressed = String(button.dataset.mode === lab.mode);
      if (button.dataset.mode !== "draw") continue;
      button.textContent = lab.getFrame()?.look === "words" ? "Type" : "Draw";
      button.hidden = lab.getFrame()?.look === "columns";
    }
    presets.replaceChildren(...(lab.state?.presets ?? []).map(({ id, title }) => createElement("option", { value: id, selected: id === lab.state?.preset }, title)));
  });
}
