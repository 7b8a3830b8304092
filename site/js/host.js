// Runs one Go program, in a worker or in the view's iframe, and carries its messages over a port.
import "wasm_exec";
import { prepareCanvas } from "./canvas.js";
import { compile } from "./inflate.js";

/** @import {Code} from "./program.js" */
/** @typedef {{json?: string, data?: Uint8Array, error?: string}} Outgoing */
/** @typedef {(kind: string, json: string, data: Uint8Array) => Outgoing} Answer */

/** @param {Code} program @param {MessagePort} port */
async function runProgram({ role, code }, port) {
  /** @param {object} header @param {Outgoing} message */
  const send = (header, message) => port.postMessage({ ...header, ...message }, message.data ? [message.data.buffer] : []);
  /** @param {unknown} cause */
  const crash = (cause) => send({ kind: "crash" }, { error: String(cause) });
  addEventListener("error", (event) => crash(event.message));

  /** @param {Answer} handleRequest @param {() => number} work */
  function serve(handleRequest, work) {
    // A message to oneself yields to waiting requests without a timer's minimum delay.
    const yieldChannel = new MessageChannel();
    let timer = 0;
    let isQueued = false;
    /** @param {number} delay */
    function schedule(delay) {
      clearTimeout(timer);
      if (delay > 0) {
        timer = setTimeout(() => schedule(0), delay);
      } else if (delay === 0 && !isQueued) {
        isQueued = true;
        yieldChannel.port2.postMessage(null);
      }
    }
    yieldChannel.port1.onmessage = () => {
      isQueued = false;
      schedule(work());
    };
    port.onmessage = ({ data: { id, kind, json, data } }) => {
      send({ id }, handleRequest(kind, json, data));
      schedule(0);
    };
  }

  try {
    const module = code instanceof Blob ? await compile(code) : code;
    const scope = /** @type {any} */ (globalThis);
    scope.fabiaHost = { serve, emit: (/** @type {string} */ kind, /** @type {Outgoing} */ message) => send({ kind }, message) };
    const go = Object.assign(new scope.Go(), { argv: [role] });
    await go.run(await WebAssembly.instantiate(module, go.importObject));
    crash("the program stopped");
  } catch (error) {
    crash(error);
  }
}

if (globalThis.document) prepareCanvas();

addEventListener("message", (event) => {
  // A worker's messages have no source. The iframe listens to its own page only.
  if (!globalThis.document || event.source === parent) runProgram(event.data, event.ports[0]);
});
