// The words, the table and the buttons around the charts of a sweep and of repeats.
import { queryAll, getElement, getInput, createElement, formatNumber, setText } from "./dom.js";
import { saveFile } from "./save.js";

/** @import {Lab} from "./lab.js" */
/** @import {Choices} from "./types.js" */

/** Each criterion's entry in the glossary, where that is not its key. @type {Record<string, string>} */
const glossaryIDs = { train: "bound", test: "test-set", cv: "cross-validation", marginal: "marginal-likelihood" };

/** @param {Lab} lab */
export function mountCompare(lab) {
  queryAll(".run")[0].append(getElement("choices"), getElement("repeats"));
  getElement("tiny").onclick = () => lab.dispatch({ kind: "enter", mode: lab.mode, preset: lab.state?.presets?.[0].id });
  getElement("keep-best").onclick = () => lab.setParameters(lab.queue.comparison?.repeats?.better ?? {});
  getInput("heatmap-by").onchange = () => lab.chooseOption("heatmap", getInput("heatmap-by").value);
  getElement("save-heatmap").onclick = async () => {
    const { data } = await lab.engines[0].request("heatmap");
    setText(getElement("heatmap-saved"), saveFile(`fabia-units-by-${getInput("heatmap-by").value}.csv`, data));
  };
  const familiesButton = getElement("show-families");
  familiesButton.onclick = () => {
    familiesButton.ariaPressed = String(familiesButton.ariaPressed !== "true");
    lab.emit("queue");
  };
  lab.on("queue", () => {
    if (!lab.queue.comparison) return;
    const { title, summary, finished, runs, choices, repeats, heatmap, charts } = lab.queue.comparison;
    familiesButton.hidden = !charts.families;
    if (!charts.families) familiesButton.ariaPressed = "false";
    const showsFamilies = familiesButton.ariaPressed === "true";
    queryAll("[data-draw=families]")[0].hidden = !showsFamilies;
    queryAll("[data-draw=bench]")[0].hidden = showsFamilies;
    setText(getElement("sweep-title"), showsFamilies ? "Which kind of model?" : title);
    setText(getElement(repeats ? "repeats-summary" : "sweep-summary"), summary);
    for (const bar of queryAll("progress.runs")) Object.assign(bar, { max: runs, value: finished, hidden: finished === runs });
    if (choices) showChoices(lab, choices);
    setText(getElement("tiny"), lab.state?.presets?.[0].title ?? "");
    getElement("keep-best").hidden = !repeats?.better;
    if (!heatmap) return;
    Object.assign(getInput("heatmap-by"), { value: heatmap.by, hidden: !heatmap.labelled });
    setText(getElement("heatmap-title"), `Units against ${heatmap.by}`);
    setText(getElement("heatmap-caption"), heatmap.caption);
    setText(getElement("heatmap-saved"), "");
  });
}

/** The table is only rebuilt when its shape changes, so that its buttons keep the focus. @param {Lab} lab @param {Choices} choices */
function showChoices(lab, { criteria, samples }) {
  const table = /** @type {HTMLTableElement} */ (getElement("choices-table"));
  const shape = JSON.stringify([criteria, samples.map(({ limit, examples }) => [limit, examples])]);
  if (table.dataset.shape !== shape) {
    table.dataset.shape = shape;
    const buttons = samples.map(({ examples, limit }) => createElement("button", { className: "small", onclick: () => lab.chooseOption("limit", limit) }, formatNumber(examples)));
    const rows = criteria.map(({ key, name, pen }) => {
      const row = createElement("tr", {}, createElement("th", { scope: "row" }, createElement("a", { href: `#term-${glossaryIDs[key] ?? key}` }, name)), ...samples.map(() => createElement("td", {})));
      row.style.color = `var(--${pen})`;
      return row;
    });
    table.replaceChildren(createElement("tr", {}, createElement("th", { scope: "row" }, "Examples"), ...buttons.map((button) => createElement("th", { scope: "col" }, button))), ...rows);
  }
  samples.forEach(({ present, chosen }, column) => {
    queryAll("button", table)[column].ariaPressed = String(present);
    criteria.forEach(({ key }, row) => {
      const cell = table.rows[row + 1].cells[column + 1];
      cell.classList.toggle("present", present);
      setText(cell, String(chosen?.[key] ?? (present ? "…" : "")));
    });
  });
}
