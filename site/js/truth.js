// Find the truth: guess or pick the number of shapes, and see the units matched to them.
import { getElement, getInput, createElement, setText } from "./dom.js";

/** @import {Lab} from "./lab.js" */

/** @param {Lab} lab */
export function mountTruth(lab) {
  const shapes = getInput("shapes");
  const counts = Array.from({ length: 9 }, (_, i) => createElement("option", {}, String(i + 2)));
  shapes.append(createElement("option", { value: "" }, "secret"), ...counts);
  const requestNewSecret = () => lab.dispatch({ kind: "secret" });
  shapes.onchange = () => (shapes.value ? lab.chooseOption("truth", shapes.value) : requestNewSecret());
  getElement("new-secret").onclick = requestNewSecret;
  getElement("guess-form").onsubmit = async (event) => {
    event.preventDefault();
    await lab.chooseOption("guess", getInput("guess").value);
    getElement("new-secret").focus();
    await lab.broadcast("play");
  };
  lab.on("state", () => (shapes.value = lab.getParameter("secret") === "1" ? "" : String(lab.getFrame()?.truth?.widths?.[0])));
  lab.on("change", () => setText(getElement("truth-summary"), lab.getFrame()?.truth?.summary ?? ""));
}
