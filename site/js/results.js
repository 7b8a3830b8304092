// The results for a table: the diagnosis, the other model families, the tables of units, and imputation.
import { createElement, getDialog, getElement, getInput, setText } from "./dom.js";
import { runWithModel } from "./export.js";
import { formatError } from "./notice.js";
import { StoppedError } from "./program.js";
import { saveFile } from "./save.js";

/** @import {Lab} from "./lab.js" */
/** @import {Section, UnitTables} from "./types.js" */

/** The first row is the header. @param {Section} section */
function createTable({ caption, table }) {
  const [header, ...rows] = table.map((row) => row ?? []);
  const element = createElement(
    "table",
    {},
    createElement("caption", {}, caption),
    createElement("tr", {}, ...header.map((text) => createElement("th", { scope: "col" }, text))),
    ...rows.map((row) => createElement("tr", {}, ...row.map((text) => createElement("td", {}, text)))),
  );
  return createElement("div", { className: "table-scroller", tabIndex: 0, role: "group", ariaLabel: caption }, element);
}

/** @param {Lab} lab @param {AbortSignal} signal */
async function showUnitTables(lab, signal) {
  const status = getElement("unit-tables-status");
  getElement("unit-tables").replaceChildren();
  getElement("unit-tables-buttons").hidden = true;
  setText(status, "Resampling the rows for the intervals");
  try {
    const reply = await runWithModel(lab, (files, examples) => files.request("unitTables", null, examples), { signal });
    /** @type {UnitTables} */
    const { sections, notes, markdown } = reply.body;
    getElement("unit-tables").replaceChildren(...sections.map(createTable), ...notes.map((note) => createElement("p", { className: "note" }, note)));
    getElement("save-units-csv").onclick = () => setText(status, saveFile("units.csv", reply.data));
    getElement("save-units-markdown").onclick = () => setText(status, saveFile("units.md", markdown));
    getElement("unit-tables-buttons").hidden = false;
    setText(status, "");
  } catch (error) {
    if (!(error instanceof StoppedError)) setText(status, formatError(error));
  }
}

/** @param {Lab} lab @param {File} file @param {AbortSignal} signal */
async function imputeFile(lab, file, signal) {
  const status = getElement("impute-status");
  setText(status, "Working");
  try {
    const reply = await runWithModel(lab, async (files) => {
      await files.request("admit", [{ name: file.name, size: file.size }]);
      await files.request("file", file.name, new Uint8Array(await file.arrayBuffer()));
      return files.request("impute", getInput("impute-probabilities").checked);
    }, { signal });
    setText(status, `${reply.body} ${saveFile("filled.csv", reply.data)}`);
  } catch (error) {
    if (!(error instanceof StoppedError)) setText(status, formatError(error));
  }
}

/** @param {Lab} lab */
export function mountResults(lab) {
  const dialog = getDialog("results");
  let job = new AbortController();
  function openResults() {
    job = new AbortController();
    getDialog("export").close();
    setText(getElement("impute-status"), "");
    dialog.showModal();
    showUnitTables(lab, job.signal);
  }
  getElement("open-results").onclick = openResults;
  getElement("export-results").onclick = openResults;
  dialog.addEventListener("close", () => dialog.open || job.abort());
  const fileInput = getInput("impute-file");
  fileInput.onchange = () => {
    if (fileInput.files?.[0]) imputeFile(lab, fileInput.files[0], job.signal);
    fileInput.value = "";
  };
  lab.on("queue", () => {
    const { families } = lab.queue;
    setText(getElement("diagnosis"), families?.diagnosis ?? "");
    getElement("open-results").hidden = !families;
    getElement("families").hidden = !families;
    setText(getElement("families-diagnosis"), families?.diagnosis ?? "");
    const caption = "The best of each family, on the same split. Scores are in nats a row, and higher is better.";
    getElement("families-table").replaceChildren(...(families ? [createTable({ caption, table: families.table })] : []));
  });
  lab.on("state", () => (getElement("export-results").hidden = lab.getFrame()?.look !== "columns"));
}
