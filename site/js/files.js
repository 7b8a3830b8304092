// The program that reads and writes files. It loads on first use, and its worker lasts for one job,
// since WebAssembly never returns memory.
import { compileProgram } from "./download.js";
import { Program, StoppedError } from "./program.js";

/**
 * The signal ends the job at once, with the error Stopped.
 * @template T
 * @param {(fraction: number) => void} onProgress @param {(files: Program) => Promise<T>} job @param {AbortSignal} [signal]
 */
export async function runFileWorker(onProgress, job, signal) {
  /** @type {Promise<never>} */
  const cancelled = new Promise((_, reject) => signal?.addEventListener("abort", () => reject(new StoppedError("Cancelled."))));
  const files = new Program(await Promise.race([compileProgram("files"), cancelled]));
  let crashReason = "";
  files.onCrash = (reason) => (crashReason = reason);
  files.handlers.progress = ({ body }) => onProgress(body);
  try {
    return await Promise.race([job(files), cancelled]);
  } catch (error) {
    throw crashReason ? new Error(`The file worker crashed (${crashReason}). The command line takes larger files.`) : error;
  } finally {
    files.stop();
  }
}
