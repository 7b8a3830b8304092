// Requests to a file worker that may need files of the site's or of the visitor's.

/** @import {Program} from "./program.js" */
/** @import {Bytes} from "./types.js" */

/**
 * Repeats a request, after sending each file that the worker replies that it needs.
 * @param {Program} worker @param {string} kind @param {unknown} body @param {(name: string) => Promise<Bytes>} getFile
 */
export async function requestWithFiles(worker, kind, body, getFile) {
  for (;;) {
    const reply = await worker.request(kind, body);
    if (!reply.body?.needs) return reply;
    await worker.request("supply", reply.body.needs, await getFile(reply.body.needs));
  }
}
