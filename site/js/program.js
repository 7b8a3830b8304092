// The page's end of the connection to a Go program.
import { getElement } from "./dom.js";

/** @import {Bytes, Message} from "./types.js" */
/**
 * A worker's program comes compiled. The view's comes gzipped, since a module cannot be sent to an iframe inside a sandbox.
 * @typedef {{role: string, code: WebAssembly.Module | Blob}} Code
 */

// Workers and the iframe start from text, because a page opened from a disk can load no script.
const hostScript = getElement("host").textContent ?? "";
const workerURL = URL.createObjectURL(new Blob([hostScript], { type: "text/javascript" }));
/** The document of an iframe that can run a program. */
export const frameDocument = `<!doctype html><html lang="en"><title>FABIA Lab's drawing</title><body><script>${hostScript}</script>`;

/** The error of requests that a program will never answer. */
export class StoppedError extends Error {}

export class Program {
  #port;
  #worker;
  #lastID = 0;
  /** @type {Map<number, {resolve: (reply: Message<any>) => void, reject: (error: Error) => void}>} */
  #pendingRequests = new Map();
  /** What to do with each kind of event. @type {Record<string, (message: Message<any>) => void>} */
  handlers = {};
  /** @type {(reason: string) => void} */
  onCrash = () => {};
  isStopped = false;

  /**
   * Starts a program in an iframe's window or, without one, in a new worker.
   * @param {Code} code
   * @param {Window | null} [frame]
   */
  constructor(code, frame) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = (event) => this.#receive(event.data);
    if (frame) {
      frame.postMessage(code, "*", [port2]);
      return;
    }
    this.#worker = new Worker(workerURL);
    this.#worker.onerror = (event) => this.#crash(event.message || "it could not be loaded");
    this.#worker.postMessage(code, [port2]);
  }

  /** @param {string} kind @param {unknown} [body] @param {Bytes} [data] */
  request(kind, body = null, data = undefined) {
    return this.requestJSON(kind, JSON.stringify(body), data);
  }

  /**
   * Asks with a body that is already JSON.
   * @param {string} kind @param {string} json @param {Bytes} [data]
   * @returns {Promise<Message<any>>}
   */
  requestJSON(kind, json, data = new Uint8Array()) {
    if (this.isStopped) return Promise.reject(new StoppedError("The worker has stopped."));
    const id = ++this.#lastID;
    this.#port.postMessage({ id, kind, json, data });
    return new Promise((resolve, reject) => this.#pendingRequests.set(id, { resolve, reject }));
  }

  stop() {
    this.isStopped = true;
    this.#worker?.terminate();
    this.#port.close();
    for (const { reject } of this.#pendingRequests.values()) reject(new StoppedError("The worker has stopped."));
    this.#pendingRequests.clear();
  }

  /** @param {string} reason */
  #crash(reason) {
    if (this.isStopped) return;
    this.stop();
    this.onCrash(reason);
  }

  /** @param {{id: number, kind?: string, json: string, data: Bytes, error?: string}} message */
  #receive({ id, kind, json, data, error }) {
    const request = this.#pendingRequests.get(id);
    this.#pendingRequests.delete(id);
    if (error !== undefined) return request ? request.reject(new Error(error)) : this.#crash(error);
    const deliver = kind ? this.handlers[kind] : request?.resolve;
    deliver?.({ body: JSON.parse(json), json, data });
  }
}
