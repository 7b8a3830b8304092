// The Export dialog: the picture, the film, the curves, the codes, the samples and the model.
import { getDialog, getElement, queryAll, setText } from "./dom.js";
import { runFileWorker } from "./files.js";
import { exportFilm, exportScreenshot } from "./film.js";
import { formatError, showNotice } from "./notice.js";
import { saveFile } from "./save.js";

/** @import {Lab} from "./lab.js" */
/** @import {Program} from "./program.js" */
/** @import {Bytes} from "./types.js" */
/** @import {View} from "./view.js" */

/** @param {number} fraction */
const showProgress = (fraction) => setText(getElement("export-status"), `Working: ${Math.round(100 * fraction)}%`);

/** @param {Lab} lab */
async function exportCurves(lab) {
  const runs = lab.state?.runs.map(({ name }, runIndex) => ({ name, curve: lab.getFrame(runIndex)?.curve }));
  return (await lab.query("table", { runs, sweep: lab.queue.comparison?.scores })).data;
}

/**
 * Runs a job in the file worker, which has been sent the main run's current model. The job gets the run's packed examples.
 * @template T
 * @param {Lab} lab @param {(files: Program, examples: Bytes | undefined) => Promise<T>} job
 * @param {{onProgress?: (fraction: number) => void, signal?: AbortSignal}} options
 */
export async function runWithModel(lab, job, { onProgress = () => {}, signal }) {
  const dataName = lab.state?.runs[0].data;
  const [model, examples] = await Promise.all([lab.query("model"), dataName ? lab.getFile(dataName) : undefined]);
  return runFileWorker(onProgress, async (files) => {
    await files.request("model", null, model.data);
    return job(files, examples);
  }, signal);
}

/** @param {Lab} lab @param {"codes" | "samples"} kind */
async function exportFromModel(lab, kind) {
  return (await runWithModel(lab, (files, examples) => files.request(kind, null, examples), { onProgress: showProgress })).data;
}

/** @param {Lab} lab @param {View} view */
export function mountExport(lab, view) {
  /** @type {Record<string, {fileName: string, needsView?: boolean, createContent: () => Promise<BlobPart>}>} */
  const exports = {
    picture: { fileName: "fabia.png", needsView: true, createContent: () => exportScreenshot(view) },
    film: { fileName: "fabia.gif", needsView: true, createContent: () => exportFilm(lab, view, showProgress) },
    curves: { fileName: "curves.csv", createContent: () => exportCurves(lab) },
    codes: { fileName: "codes.csv", createContent: () => exportFromModel(lab, "codes") },
    samples: {
      get fileName() {
        return lab.getFrame()?.look === "words" ? "samples.txt" : "samples.csv";
      },
      createContent: () => exportFromModel(lab, "samples"),
    },
    model: { fileName: "model.safetensors", createContent: async () => (await lab.query("model")).data },
  };
  const status = getElement("export-status");
  let lastExport = Promise.resolve();
  let pendingCount = 0;

  /** @param {string} fileName @param {() => Promise<BlobPart>} createContent */
  async function runExport(fileName, createContent) {
    setText(status, "Working");
    try {
      setText(status, saveFile(fileName, await createContent()));
    } catch (error) {
      // The dialog may have been closed, or be about to show the next export.
      if (!getDialog("export").open || pendingCount > 1) showNotice(error);
      setText(status, formatError(error));
    }
    pendingCount--;
  }

  for (const button of queryAll("[data-export]")) {
    button.onclick = () => {
      const { fileName, createContent } = exports[button.dataset.export ?? ""];
      pendingCount++;
      lastExport = lastExport.then(() => runExport(fileName, createContent));
    };
  }
  getElement("open-export").onclick = () => {
    for (const button of queryAll("[data-export]")) {
      button.toggleAttribute("disabled", !lab.getFrame() || (exports[button.dataset.export ?? ""].needsView === true && !view.available));
    }
    if (pendingCount === 0) setText(status, "");
    getDialog("export").showModal();
  };
}
