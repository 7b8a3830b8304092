// The samples panel: its temperature, and a table's rows.
import { coalesceCalls, getElement, getInput, resizeChildren, setText } from "./dom.js";

/** @import {Lab} from "./lab.js" */
/** @import {Frame} from "./types.js" */

/** @param {Frame} frame */
export function showSampleTable(frame) {
  const rows = frame.table?.map((row) => row ?? []) ?? [];
  const container = getElement("rows");
  container.hidden = rows.length === 0;
  resizeChildren(container.children[0], rows.length, "tr").forEach((tableRow, rowIndex) => {
    const texts = rows[rowIndex];
    resizeChildren(tableRow, texts.length, rowIndex === 0 ? "th" : "td").forEach((cell, columnIndex) => {
      setText(cell, texts[columnIndex]);
      // The style sheet makes a long heading wide enough for about three lines.
      if (rowIndex === 0) cell.style.setProperty("--text-length", String(texts[columnIndex].length));
    });
  });
}

/** @param {Lab} lab */
export function mountSamples(lab) {
  const slider = getInput("temperature");
  const setTemperature = coalesceCalls((/** @type {string} */ temperature) => lab.chooseOption("temperature", temperature));
  slider.oninput = () => setTemperature(slider.value);
  lab.on("change", () => {
    const frame = lab.getFrame();
    slider.disabled = !frame?.hasTemperature;
    if (frame && !slider.matches(":focus")) slider.value = String(frame.temperature);
  });
}
