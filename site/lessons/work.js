// The dialogs in which students give their name, save their report, and save, load or erase their work.
import { createElement, getElement, setText } from "../js/dom.js";
import { formatError } from "../js/notice.js";
import { saveFile } from "../js/save.js";
import { writeReport } from "./report.js";
import { createButton, createStatus, showDialog } from "./widgets.js";

/** @import {Pin} from "./course.js" */
/** @import {Notebook} from "./notebook.js" */
/** @import {Panel, Session} from "./panel.js" */

const workFileSuffix = ".fabia-work.json";
/** One byte more than notebook.MaxFileSize, so that Go refuses a larger file without its being read whole. */
const maxReadSize = 64 * 2 ** 20 + 1;

/** @param {File} file */
export const readWorkFile = async (file) => new Uint8Array(await file.slice(0, maxReadSize).arrayBuffer());

/** Returns a click handler that shows what action returns, or its error. @param {HTMLElement} status @param {() => Promise<string>} action */
const reportTo = (status, action) => async () => setText(status, await action().catch(formatError));

/** @param {Notebook} notebook @param {File} file */
export async function loadWorkFile(notebook, file) {
  try {
    return await notebook.load(await readWorkFile(file));
  } catch (error) {
    throw new Error(`${file.name} was not loaded: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
}

/** @param {Notebook} notebook @param {HTMLElement} status */
function createLoadButton(notebook, status) {
  const picker = createElement("input", { id: "work-file", type: "file", accept: ".json,.html", hidden: true });
  picker.onchange = reportTo(status, async () => {
    const [file] = picker.files ?? [];
    picker.value = "";
    return file ? loadWorkFile(notebook, file) : "";
  });
  return createElement("span", {}, createButton("Load saved work", () => picker.click()), picker);
}

/** Returns an offer to copy other work in this browser. @param {Notebook} notebook @param {string} id @param {HTMLElement} status */
export function createOffer(notebook, id, status) {
  const { lab, student, answers } = notebook.offers[id];
  const description = `This browser also holds work from “${lab.title}”${student && ` by ${student}`} (answers: ${Object.keys(answers).length}). Is it for this lab?`;
  return createElement("div", { className: "offer" },
    createElement("p", {}, description),
    createElement("div", { className: "row" },
      createButton("Copy it here", reportTo(status, () => notebook.acceptOffer(id))),
      createButton("No", () => notebook.dismissOffer(id), { hidden: notebook.work.handled[id] === true })));
}

/** Calls render now and after each change of the notebook, until dialog closes. @param {HTMLDialogElement} dialog @param {Notebook} notebook @param {() => void} render */
function renderUntilClosed(dialog, notebook, render) {
  notebook.addEventListener("change", render);
  dialog.addEventListener("close", () => notebook.removeEventListener("change", render));
  render();
}

/** Asks for the name that seed=student needs. @param {Notebook} notebook */
export function askForName(notebook) {
  if (getElement("student-dialog")) return;
  const name = createElement("input", { id: "student-name", autocomplete: "name", required: true, pattern: ".*\\S.*" });
  const status = createStatus();
  const form = createElement("form", {}, createElement("label", {}, "Your full name", name), createElement("button", { className: "primary" }, "Start"));
  form.onsubmit = (event) => {
    event.preventDefault();
    notebook.add({ student: name.value.trim() });
  };
  const dialog = showDialog("student-dialog", "Your own run",
    createElement("p", {}, "Your name sets the random seed, so your numbers are your own. Type it as it should appear on your report."),
    form, createLoadButton(notebook, status), status);
  renderUntilClosed(dialog, notebook, () => notebook.work.student && dialog.close());
  name.focus();
}

/** @param {Panel} panel @param {string} key @param {Pin} pin */
function createPinItem({ session: { api, notebook }, lessonNumber }, key, { title, address, runs: [run] }) {
  const item = createElement("li", { className: "row" });
  function replay() {
    item.closest("dialog")?.close();
    return api.open(`${address.slice(1).replace("#", "&")}&lesson=${lessonNumber}`);
  }
  item.append(
    createElement("span", {}, createElement("b", {}, title), `: units ${run.layers}, test fit ${run.testBound}, step ${run.step}`),
    createButton("Replay", replay), createButton("Unpin", () => notebook.deleteEntry("pins", key)));
  return item;
}

/** @param {Session} session @returns {Promise<string>} */
async function getFileStem({ lab, notebook: { work } }) {
  const reply = await lab.query("fileStem", { student: work.student, title: work.lab.title });
  return reply.body;
}

/** @param {Session} session */
async function saveWork(session) {
  const work = await session.notebook.exportWork();
  work.pins = await session.notebook.attachFigures();
  return saveFile(`${await getFileStem(session)}${workFileSuffix}`, JSON.stringify(work));
}

/** window.confirm is not used, because a sandboxed frame may refuse it. @param {Notebook} notebook @param {HTMLElement} status */
function createEraseControls(notebook, status) {
  const confirmation = createElement("div", { className: "offer", role: "alert", hidden: true });
  const cancel = createButton("Keep it", () => (confirmation.hidden = true));
  const erase = reportTo(status, async () => {
    confirmation.hidden = true;
    await notebook.erase();
    return "Erased.";
  });
  confirmation.append(
    createElement("p", {}, `Erase your name, answers, results and pinned runs in this lab? This cannot be undone. Other labs keep theirs.`),
    createElement("div", { className: "row" }, createButton("Erase", erase), cancel));
  function askToErase() {
    confirmation.hidden = false;
    cancel.focus();
  }
  return { button: createButton("Erase my work", askToErase), confirmation };
}

/** @param {Panel} panel */
export function showReportDialog(panel) {
  const { session } = panel;
  const { lab, course, notebook } = session;
  const status = createStatus();
  const name = createElement("input", { id: "student", autocomplete: "name", required: true, pattern: ".*\\S.*" });
  name.onchange = () => notebook.add({ student: name.value.trim() });
  const isSeededByName = lab.getParameter("seed") === "student" || Object.values(course.experiments).some(({ query }) => query.includes("seed=student"));
  const seedWarning = createElement("p", { className: "note", hidden: !isSeededByName }, "Your name sets your seed. If you change it, run the experiments again and update your answers.");
  const saveReport = reportTo(status, async () => {
    if (!name.reportValidity()) return "Type your name first.";
    await notebook.add({ student: name.value.trim() });
    await session.experiments.updateRunKeys();
    return saveFile(`${await getFileStem(session)}.html`, await writeReport(session, await panel.captureRun()));
  });
  const pins = createElement("ul", { id: "pins", ariaLabel: "Pinned runs" });
  const offers = createElement("div", {});
  const erase = createEraseControls(notebook, status);
  const dialog = showDialog("report", "Report",
    createElement("p", {}, "One file to print or hand in. It holds your answers, every experiment that you finished, your pinned runs and the run on screen."),
    createElement("label", {}, "Your name", name), seedWarning, pins,
    createButton("Save the report", saveReport, { id: "save-report", className: "primary" }),
    createElement("h3", {}, "Your work"),
    createElement("p", { className: "note" }, "It is stored only in this browser, which may delete it after a week. Save it to go on later, on another computer or in a corrected copy of the lab."),
    createElement("div", { className: "row" }, createButton("Save my work", reportTo(status, () => saveWork(session))), createLoadButton(notebook, status), erase.button),
    erase.confirmation, offers, status);
  renderUntilClosed(dialog, notebook, () => {
    if (document.activeElement !== name) name.value = notebook.work.student;
    pins.replaceChildren(...Object.entries(notebook.work.pins).map(([key, pin]) => createPinItem(panel, key, pin)));
    offers.replaceChildren(...Object.keys(notebook.offers).map((id) => createOffer(notebook, id, status)));
  });
}
