// Runs the jobs that the main engine assigns to background workers.
import { compileProgram } from "./download.js";
import { showNotice } from "./notice.js";
import { Program, StoppedError } from "./program.js";

/** @import {Lab} from "./lab.js" */
/** @import {Job} from "./types.js" */
/** @typedef {{program: Program, jobID: string, isBusy: boolean}} BackgroundWorker */

/** @param {Lab} lab */
export function mountQueue(lab) {
  /** Indexed like lab.queue.workers. @type {(BackgroundWorker | undefined)[]} */
  const workers = [];

  /** @param {BackgroundWorker} worker @param {Job} job */
  async function performJob(worker, job) {
    let outcome = null;
    try {
      outcome = (await lab.requestWithFiles(worker.program, "perform", job)).body;
    } catch (error) {
      if (!(error instanceof StoppedError)) showNotice(error);
    }
    worker.isBusy = false;
    if (workers.includes(worker)) await lab.engines[0].request("finish", { id: job.id, outcome });
  }

  lab.on("queue", async () => {
    const code = await compileProgram("engine");
    for (let index = 0; index < Math.max(workers.length, lab.queue.workers.length); index++) {
      const job = lab.queue.workers[index];
      const previous = workers[index];
      if (previous?.jobID === job?.id) continue;
      // A busy worker reads no request, so the only way to cancel its job is to terminate it.
      if (!job || previous?.isBusy) previous?.program.stop();
      workers[index] = undefined;
      if (!job) continue;
      const program = previous?.program.isStopped === false ? previous.program : new Program(code);
      program.onCrash = (reason) => showNotice(`A background worker crashed (${reason})`, { label: "Restart", act: () => lab.dispatch({ kind: "replay" }) });
      const worker = { program, jobID: job.id, isBusy: true };
      workers[index] = worker;
      performJob(worker, job);
    }
  });
}
