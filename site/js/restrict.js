// Hides and disables the controls that the state restricts.
import { queryAll } from "./dom.js";

/** @import {Lab} from "./lab.js" */

/** Call it after any control has been created or enabled. @param {Lab} lab */
export function applyRestrictions(lab) {
  for (const control of queryAll("[data-option], [data-control]")) {
    const restriction = lab.state?.restrictions[control.dataset.control ?? control.dataset.option ?? ""];
    (control.closest("label") ?? control).style.display = restriction === "hidden" ? "none" : "";
    const isLocked = restriction === "locked";
    // A control that was never locked keeps the disabled state that its own module gave it.
    if (isLocked || control.hasAttribute("data-locked")) control.toggleAttribute("disabled", isLocked);
    control.toggleAttribute("data-locked", isLocked);
  }
}
