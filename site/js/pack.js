// "Save this lab": the page, with the visitor's data, settings and lessons, as one HTML file.
// It saves lab.state.home, so that a lesson's experiment on screen does not replace the teacher's lab.
import { createElement, getDialog, getElement, getInput, setText } from "./dom.js";
import { fetchCompressed, packConfig } from "./download.js";
import { runFileWorker } from "./files.js";
import { getActiveCourse, isPreviewing } from "./guide.js";
import { formatError } from "./notice.js";
import { saveFile } from "./save.js";
import { requestWithFiles } from "./supply.js";

/** @import {Lab} from "./lab.js" */
/** @import {Program} from "./program.js" */

const hasOwnLessons = () => isPreviewing() || packConfig?.lessons === "own";

/** Sends the visitor's data, if the lab uses it, and returns the notice about it. @param {Lab} lab @param {Program} worker @returns {Promise<string[]>} */
async function sendData(lab, worker) {
  const home = lab.state?.home;
  const name = home?.values.data === "own" ? home.data : home?.values.data === "pack" ? "pack" : undefined;
  return (await worker.request("packData", null, name ? await lab.getFile(name) : undefined)).body;
}

/** @param {Lab} lab @param {Program} worker */
async function buildPack(lab, worker) {
  await sendData(lab, worker);
  if (getInput("pack-model").checked) await worker.request("model", null, (await lab.query("homeModel")).data);
  const choices = {
    values: lab.state?.home.values,
    course: hasOwnLessons() ? await getActiveCourse() : null,
    lessons: getInput("pack-lessons").checked,
    answers: getInput("pack-answers").checked,
    practice: getInput("pack-practice").checked,
  };
  const reply = await requestWithFiles(worker, "pack", choices, async (name) => new Uint8Array(await (await fetchCompressed(name)).arrayBuffer()));
  return reply.data;
}

/** @param {Lab} lab */
export function mountPack(lab) {
  if (packConfig?.lessons === "none") getElement("open-lessons").remove();
  const button = getInput("save-pack");
  const status = getElement("pack-status");
  /** @param {(worker: Program) => Promise<string>} job */
  async function runJob(job) {
    button.disabled = true;
    setText(status, "Working");
    setText(status, await runFileWorker(() => {}, job).catch(formatError));
    button.disabled = getElement("pack-notice").childElementCount === 0;
  }
  getElement("open-pack").onclick = () => {
    const values = lab.state?.home.values ?? {};
    getDialog("export").close();
    getElement("pack-notice").replaceChildren();
    getElement("pack-lesson-choices").hidden = !hasOwnLessons() && (values.data !== "mnist" || packConfig?.lessons === "none");
    getInput("pack-model").checked = values.model !== "off";
    getDialog("pack").showModal();
    runJob(async (worker) => {
      getElement("pack-notice").replaceChildren(...(await sendData(lab, worker)).map((text) => createElement("p", {}, text)));
      return "";
    });
  };
  getInput("pack-answers").onchange = () => (getElement("pack-practice-choice").hidden = getInput("pack-answers").checked);
  button.onclick = () => runJob(async (worker) => saveFile("lab.html", await buildPack(lab, worker)));
}
