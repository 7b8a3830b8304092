// Lets one panel fill the screen, for a projector. Where the browser allows no full screen, it fills the window.
import { queryAll } from "./dom.js";

/** @import {Lab} from "./lab.js" */

/** @param {Element | null} selectedPanel null restores the layout */
function enlargePanel(selectedPanel) {
  for (const button of queryAll(".figure-tools > button")) {
    const panel = button.closest(".panel");
    button.ariaPressed = String(panel?.classList.toggle("enlarged", panel === selectedPanel));
  }
  if (selectedPanel && document.fullscreenEnabled) document.documentElement.requestFullscreen().catch(() => {});
  if (!selectedPanel && document.fullscreenElement) document.exitFullscreen();
}

/** @param {Lab} lab */
export function mountEnlarge(lab) {
  for (const button of queryAll(".figure-tools > button")) {
    button.onclick = () => enlargePanel(button.ariaPressed === "true" ? null : button.closest(".panel"));
  }
  addEventListener("keydown", (event) => event.key === "Escape" && enlargePanel(null));
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || enlargePanel(null));
  lab.on("change", () => document.querySelector(".enlarged")?.closest("[hidden]") && enlargePanel(null));
}
