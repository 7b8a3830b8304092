// Captures the run on screen with its figures.
import { getLiveReadings } from "./experiments.js";

/** @import {Pin} from "./course.js" */
/** @import {Session} from "./panel.js" */

/** @param {Blob} blob @returns {Promise<string>} */
function readAsDataURL(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/**
 * Returns the run on screen, paused meanwhile so that its figures and numbers are of one step, with its key in Work.pins.
 * The key depends only on the run and the step, so a double click pins once.
 * @param {Session} session @param {{title: string, lesson: string}} labels @returns {Promise<{key: string, pin: Pin} | undefined>}
 */
export async function captureRun({ lab, api }, labels) {
  const wasRunning = lab.status === "running";
  if (wasRunning) await api.pause();
  try {
    const { state } = lab;
    const runs = getLiveReadings(lab)?.runs;
    if (!state || !runs) return undefined;
    const figures = await Promise.all((await api.figures()).map(async ({ title, blob }) => ({ title, source: await readAsDataURL(blob) })));
    return { key: `pin ${state.runKey} ${runs[0].step}`, pin: { ...labels, address: state.sharedAddress, runs, time: Date.now(), figures } };
  } finally {
    if (wasRunning) await api.play();
  }
}
