// Exports the stage as a PNG screenshot, or the run so far as a GIF.
import { getElement } from "./dom.js";
import { encodePNG } from "./figures.js";
import { runFileWorker } from "./files.js";
import { paintStage } from "./screenshot.js";
import { showFrames } from "./readouts.js";

/** @import {Lab} from "./lab.js" */
/** @import {View} from "./view.js" */
/** @import {Film, Message} from "./types.js" */

/** The maximum width of a GIF, in pixels. */
const maxFilmWidth = 1100;

/** @param {View} view */
export const exportScreenshot = async (view) => encodePNG((await paintStage(await view.capturePixels(), devicePixelRatio)).canvas);

/** Returns a film's last frame at or before step. @param {Message<Film>} film @param {number} step */
function findFrame({ body: { frames, ends }, data }, step) {
  const i = frames.findLastIndex((frame) => frame.step <= step);
  return { body: frames[i], json: JSON.stringify(frames[i]), data: data.slice(ends[i - 1] ?? 0, ends[i]) };
}

/** Shows each recorded frame on the stage, and returns the GIF of their screenshots. @param {Lab} lab @param {View} view @param {(fraction: number) => void} showProgress */
async function recordFilm(lab, view, showProgress) {
  const runKey = lab.state?.runKey;
  /** @type {Message<Film>[]} */
  const films = await Promise.all(lab.engines.map((engine) => engine.request("film")));
  // The last screenshot shows the latest frame of each run, though their steps may differ.
  const steps = [...films[0].body.frames.slice(0, -1).map((frame) => frame.step), Infinity];
  return runFileWorker(showProgress, async (files) => {
    const stage = getElement("stage");
    // A line of text that wraps in one frame must not resize the film.
    const size = stage.getBoundingClientRect();
    Object.assign(stage.style, { flex: "none", width: `${size.width}px`, height: `${size.height}px` });
    stage.dataset.filming = "yes";
    lab.emit("change");
    try {
      for (const [i, step] of steps.entries()) {
        const frames = films.map((recording) => findFrame(recording, step));
        showFrames(frames.map((frame) => frame.body));
        view.showRecordedFrames(frames);
        const context = await paintStage(await view.capturePixels(), Math.min(1, maxFilmWidth / stage.clientWidth));
        if (lab.state?.runKey !== runKey) throw new Error("The settings changed during filming, so no film was saved.");
        const { width, height, data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
        await files.request("picture", { width, height }, new Uint8Array(data.buffer));
        showProgress((i + 1) / steps.length);
      }
    } finally {
      delete stage.dataset.filming;
      Object.assign(stage.style, { flex: "", width: "", height: "" });
      view.showRecordedFrames(null);
      lab.emit("change");
    }
    return (await files.request("gif")).data;
  });
}

/** Recorded frames hold no explanation, so that view is closed while the film is made. @param {Lab} lab @param {View} view @param {(fraction: number) => void} showProgress */
export async function exportFilm(lab, view, showProgress) {
  const explain = lab.getParameter("explain");
  if (explain === "off") return recordFilm(lab, view, showProgress);
  await lab.setParameters({ explain: "off" });
  return recordFilm(lab, view, showProgress).finally(() => lab.setParameters({ explain }));
}
