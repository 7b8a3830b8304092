// Marks reports that are dropped on the page. The Go package app/grade does the marking, in file workers.
import { set } from "idb-keyval";
import { createElement, queryAll, setText } from "../js/dom.js";
import { runFileWorker } from "../js/files.js";
import { packConfig } from "../js/download.js";
import { formatError } from "../js/notice.js";
import { requestWithFiles } from "../js/supply.js";
import { saveFile } from "../js/save.js";
import { createStaticArticle, showReadings } from "./article.js";
import { typesetText } from "./content.js";
import { engineHash } from "./experiments.js";
import { readByPrefix, store } from "./storage.js";
import { createButton, createStatus, showDialog } from "./widgets.js";
import { readWorkFile } from "./work.js";

/** @import {Named} from "../js/dropped.js" */
/** @import {Lab} from "../js/lab.js" */
/** @import {Program} from "../js/program.js" */
/** @import {Course, Row, Sheet} from "./course.js" */

/** Each worker holds a copy of the examples, so memory limits their number. */
const maxWorkers = 6;

/** Returns a file of the handed-out lab. In a preview, the dropped files stand for the pack's. @param {Lab} lab @param {string} name */
function getLabFile(lab, name) {
  const home = lab.state?.home;
  return lab.getFile((name === "pack" && home?.data) || (name === "pack.safetensors" && home?.model) || name);
}

/** Returns each query's replay. @param {Lab} lab @param {string[]} queries @param {(count: number) => void} onProgress @param {AbortSignal} signal */
async function replayAll(lab, queries, onProgress, signal) {
  /** @type {Record<string, unknown>} */
  const replays = {};
  const pending = queries.values();
  /** @param {Program} worker */
  async function replayPending(worker) {
    for (const query of pending) {
      replays[query] = (await requestWithFiles(worker, "replay", query, (name) => getLabFile(lab, name))).body;
      onProgress(Object.keys(replays).length);
    }
  }
  const workerCount = Math.min(queries.length, navigator.hardwareConcurrency, maxWorkers);
  await Promise.all(Array.from({ length: workerCount }, () => runFileWorker(() => {}, replayPending, signal)));
  return replays;
}

/** @param {Row} row */
const getStudentLabel = ({ student, file }) => student || file;

/** @param {Sheet} sheet */
function createOverview({ columns, rows, maxPoints }) {
  const headings = ["Student", ...columns.map(({ label }) => label), `Total of ${maxPoints}`, "To look at"];
  const body = rows.map((row) => createElement("tr", {},
    createElement("th", { scope: "row", title: row.file }, getStudentLabel(row)),
    ...row.cells.map(({ points, status, answer }) => createElement("td", { className: status, title: answer }, points === null ? "?" : String(points))),
    createElement("td", { className: "total" }, `${row.total}${row.unmarkedCount > 0 ? " + ?" : ""}`),
    createElement("td", { className: "flags" }, ...row.flags.map((flag) => createElement("p", {}, flag)),
      ...(row.unmatched ?? []).map((text) => createElement("p", { className: "typed" }, text)))));
  const head = createElement("thead", {}, createElement("tr", {}, ...headings.map((text) => createElement("th", {}, text))));
  return createElement("table", {}, head, createElement("tbody", {}, ...body));
}

/** Returns a question as the lesson shows it, with the teacher's answer. @param {Course} course @param {string} id */
function createPrompt({ lessons }, id) {
  const [section] = lessons.flatMap((lesson) => queryAll(`[data-question="${id}"]`, createStaticArticle(lesson)));
  for (const experiment of queryAll("[data-experiment]", section)) experiment.remove();
  showReadings(section, () => undefined);
  return createElement("div", { className: "prose" }, section);
}

/** Returns all answers to one question, side by side. @param {Sheet} sheet @param {number} index @param {(row: Row, points: number) => void} onPoints */
function createAnswerCards({ columns, rows }, index, onPoints) {
  const column = columns[index];
  const cards = rows.map((row) => {
    const { answer, expected, status, points } = row.cells[index];
    const input = createElement("input", { type: "number", min: "0", max: String(column.points), step: "any", value: String(points ?? ""), ariaLabel: `Points for ${getStudentLabel(row)}` });
    input.onchange = () => input.reportValidity() && onPoints(row, input.valueAsNumber);
    return createElement("li", { className: status },
      createElement("div", { className: "row" }, createElement("b", {}, getStudentLabel(row)), input, `of ${column.points}`),
      status === "unanswered" ? createElement("p", { className: "note" }, "Not answered.") : createElement("p", { className: "typed" }, ...typesetText(answer)),
      createElement("p", { className: "note", hidden: !expected }, `Expected: ${expected}`));
  });
  return createElement("ul", { className: "cards" }, ...cards);
}

/** Fills container with the marks. The teacher's own points are stored, so they survive a reload. @param {HTMLElement} container @param {HTMLElement} status @param {Program} worker @param {Course} course */
async function showMarks(container, status, worker, course) {
  /** @type {Record<string, Record<string, number>>} */
  const manualPoints = await readByPrefix("points ").catch(() => ({}));
  const requestMarks = () => worker.request("marks", manualPoints);
  /** @type {Sheet} */
  const { columns, skipped } = (await requestMarks()).body;
  const view = createElement("div", { id: "marks", tabIndex: 0 });
  const list = createElement("select", { id: "marks-view", ariaLabel: "View", onchange: showView },
    ...["All students", ...columns.map(({ label }) => `Answers to ${label}`)].map((text) => createElement("option", {}, text)));

  /** @param {Row} row @param {number} points NaN restores the automatic mark */
  async function storePoints({ digest }, points) {
    const { id } = columns[list.selectedIndex - 1];
    manualPoints[digest] = { ...manualPoints[digest], [id]: points };
    if (Number.isNaN(points)) delete manualPoints[digest][id];
    const isStored = await set(`points ${digest}`, manualPoints[digest], store).then(() => true, () => false);
    setText(status, isStored ? (await requestMarks()).body.summary : "This browser does not store your points, so save marks.csv before you close this.");
  }
  async function showView() {
    const { body: sheet } = await requestMarks();
    setText(status, sheet.summary);
    const index = list.selectedIndex - 1;
    if (index < 0) view.replaceChildren(createOverview(sheet));
    else view.replaceChildren(createPrompt(course, columns[index].id), createAnswerCards(sheet, index, storePoints));
  }
  const saveCSV = async () => setText(status, await requestMarks().then(({ data }) => saveFile("marks.csv", data)).catch(formatError));
  container.replaceChildren(
    createElement("div", { className: "row" }, list, createButton("Save marks.csv", saveCSV, { id: "save-marks", className: "primary" })),
    createElement("ul", { id: "skipped" }, ...skipped.map(({ file, reason }) => createElement("li", {}, createElement("b", {}, file), ` was skipped: ${reason}`))),
    view);
  await showView();
}

/** Shows the marks of some reports, and resolves when the teacher closes them. @param {Lab} lab @param {Course} course @param {Named[]} reports */
export async function markReports(lab, course, reports) {
  const status = createStatus();
  const progress = createElement("progress", { ariaLabel: "Replays" });
  const container = createElement("div", { className: "content" }, progress);
  const closing = new AbortController();
  showDialog("marking", "Marks", status, container).addEventListener("close", () => closing.abort());
  setText(status, "Reading the reports");
  /** @param {Program} worker */
  async function mark(worker) {
    await worker.request("beginMarking", { course, settings: packConfig?.settings ?? "", home: lab.state?.home, engine: engineHash });
    for (const { name, file } of reports) await worker.request("addReport", name, await readWorkFile(file));
    const { body: queries } = await worker.request("listReplays");
    setText(status, "Replaying the students' experiments");
    const replays = await replayAll(lab, queries, (count) => (progress.value = count / queries.length), closing.signal);
    await worker.request("finishMarking", replays);
    await showMarks(container, status, worker, course);
    // The worker recomputes totals until the abort signal stops it.
    await new Promise(() => {});
  }
  try {
    await runFileWorker(() => {}, mark, closing.signal);
  } catch (error) {
    container.replaceChildren();
    Object.assign(status, { className: "error", textContent: formatError(error) });
  }
}
