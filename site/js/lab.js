// The page's end of the lab. It sends intents to the main engine, and holds the state and the frames that come back.
import { compileProgram, fetchAsset, packConfig } from "./download.js";
import { dismissNotice, showNotice } from "./notice.js";
import { Program, StoppedError } from "./program.js";

/** @import {Bytes, Frame, Intent, Message, PageState, Queue, Update} from "./types.js" */
/** @typedef {Program & {latest?: Message<Frame>}} Engine */

/** Fires "start" for new runs, "state", "frame" (its detail is the run's index) and "queue". "change" follows each of them. */
export class Lab extends EventTarget {
  /** @type {PageState | null} */
  state = null;
  /** The main run's engine, then its rival's in a race. @type {Engine[]} */
  engines = [];
  /** @type {Queue} */
  queue = { workers: [], isRunning: false, unfinished: 0, comparison: null };
  /** The download that an intent is waiting for. @type {AbortController | null} */
  download = null;
  /** The dropped files by name. @type {Map<string, Bytes>} */
  #files = new Map();
  #dropCount = 0;
  /** Stores the events that arrive during an intent, so that they are shown together with its state. @type {(() => void)[] | null} */
  #deferredEvents = null;
  #isLoading = true;
  #hasFailed = false;
  /** The last request, after which the next one runs. @type {Promise<unknown>} */
  #lastRequest = Promise.resolve();

  /** @param {number} [runIndex] @returns {Frame | undefined} */
  getFrame(runIndex = 0) {
    return this.engines[runIndex]?.latest?.body;
  }

  get frames() {
    return this.state?.runs.map((_, runIndex) => this.getFrame(runIndex)) ?? [];
  }

  get status() {
    if (this.#hasFailed) return "error";
    return this.#isLoading ? "loading" : (this.getFrame()?.status ?? "loading");
  }

  get mode() {
    return this.state?.mode ?? "watch";
  }

  /** @param {string} name */
  getParameter(name) {
    return this.state?.values[name] ?? "";
  }

  /** @param {string} type @param {unknown} [detail] */
  emit(type, detail) {
    if (type !== "change") this.dispatchEvent(new CustomEvent(type, { detail }));
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} type @param {(detail: any) => void} listener */
  on(type, listener) {
    this.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  /** Rejects if the intent is refused, and the current run then continues. @param {Intent} intent */
  dispatch(intent) {
    return this.#enqueue(() => this.#sendIntent(intent));
  }

  /** Changes some options and keeps the others. Null restores a default. @param {Record<string, string | null>} values */
  setParameters(values) {
    return this.dispatch({ kind: "set", values });
  }

  /** Sets an option as its control does. @param {string} name @param {string} value */
  chooseOption(name, value) {
    return this.dispatch({ kind: "choose", values: { [name]: value } });
  }

  /** Opens dropped examples, a model, or both. @param {Bytes} [data] @param {Bytes} [model] @param {Record<string, string>} [values] */
  openFiles(data, model, values) {
    this.#dropCount++;
    const files = { data: data && `own-${this.#dropCount}`, model: model && `own-${this.#dropCount}.safetensors` };
    return this.#enqueue(() => {
      if (data) this.#files.set(files.data ?? "", data);
      if (model) this.#files.set(files.model ?? "", model);
      return this.#sendIntent({ kind: "drop", values, files });
    });
  }

  /** Sends a request to every run. A pause does not wait for a download. @param {string} kind @param {unknown} [body] */
  broadcast(kind, body) {
    const send = async () => {
      await Promise.all(this.engines.map((engine) => engine.request(kind, body)));
    };
    return kind === "pause" && this.download && this.getFrame() ? send() : this.#enqueue(send);
  }

  /** Sends a read-only request to one run's engine. @param {string} kind @param {unknown} [body] @param {number} [runIndex] */
  query(kind, body, runIndex = 0) {
    return this.requestWithFiles(this.engines[runIndex], kind, body);
  }

  /** Returns a dropped file, or one of the site's. @param {string} name @param {AbortSignal} [signal] @returns {Promise<Bytes>} */
  async getFile(name, signal) {
    return this.#files.get(name) ?? fetchAsset(name, signal);
  }

  /**
   * Sends a request, and each file that the engine replies that it needs.
   * @param {Program} engine @param {string} kind @param {unknown} body @param {(name: string) => Promise<Bytes>} [getFile]
   */
  async requestWithFiles(engine, kind, body, getFile = (name) => this.getFile(name)) {
    for (;;) {
      const reply = await engine.request(kind, body);
      if (!reply.body?.needs) return reply;
      await engine.request("load", reply.body.needs, await getFile(reply.body.needs));
    }
  }

  /** It is async so that it returns a new promise, whose rejection reaches the notice unless the caller handles it. @template T @param {() => Promise<T>} request */
  async #enqueue(request) {
    const result = this.#lastRequest.then(request);
    this.#lastRequest = result.catch(() => {});
    return result;
  }

  /** Starts the engine of a run, unless it is running. @param {number} runIndex */
  async #getEngine(runIndex) {
    if (this.engines[runIndex]?.isStopped === false) return this.engines[runIndex];
    /** @type {Engine} */
    const engine = new Program(await compileProgram("engine"));
    engine.handlers.frame = (message) => this.#receiveEvent("frame", runIndex, () => (engine.latest = message));
    engine.handlers.queue = ({ body }) => this.#receiveEvent("queue", runIndex, () => (this.queue = body));
    engine.onCrash = (reason) => {
      this.#hasFailed = true;
      showNotice(`The training worker crashed (${reason})`, { label: "Restart", act: () => this.dispatch({ kind: "replay" }) });
      this.emit("state");
    };
    this.engines[runIndex] = engine;
    if (runIndex > 0) return engine;
    await engine.request("begin", { defaults: packConfig?.settings ?? "", coreCount: navigator.hardwareConcurrency });
    // After a crash, only the address and the files are left of the state.
    if (this.state) await this.requestWithFiles(engine, "dispatch", { kind: "visit", query: this.state.query, files: this.state.files });
    return engine;
  }

  /** @param {string} type @param {number} runIndex @param {() => void} store */
  #receiveEvent(type, runIndex, store) {
    if (this.#deferredEvents) {
      this.#deferredEvents.push(store);
      return;
    }
    store();
    this.emit(type, runIndex);
  }

  /** The current run's frames are not deferred during the download. @param {string} name @param {Intent} intent */
  async #downloadFile(name, intent) {
    this.download = new AbortController();
    const { signal } = this.download;
    this.#isLoading = true;
    this.#storeDeferredEvents();
    this.emit("change");
    try {
      return await this.getFile(name, signal);
    } catch (error) {
      if (signal.aborted && this.getFrame()) throw new StoppedError("The download was cancelled.");
      throw this.#addRetry(error, intent);
    } finally {
      this.download = null;
      this.#deferredEvents = [];
    }
  }

  #storeDeferredEvents() {
    for (const store of this.#deferredEvents ?? []) store();
    this.#deferredEvents = null;
  }

  /** @param {unknown} error @param {Intent} intent */
  #addRetry(error, intent) {
    return Object.assign(/** @type {Error} */ (error), { remedy: { label: "Try again", act: () => this.dispatch(intent) } });
  }

  /** @param {Intent} intent */
  async #sendIntent(intent) {
    let isNewRun = false;
    try {
      const main = await this.#getEngine(0).catch((error) => Promise.reject(this.#addRetry(error, intent)));
      this.#deferredEvents = [];
      /** @type {Message<Update>} */
      const { body: update } = await this.requestWithFiles(main, "dispatch", intent, (name) => this.#downloadFile(name, intent));
      if (update.rival) await this.requestWithFiles(await this.#getEngine(1), "follow", update.rival);
      if (update.playRace) await Promise.all(this.engines.map((engine) => engine.request("play")));
      isNewRun = update.isNewRun;
      this.#setState(update.state);
    } catch (error) {
      this.#hasFailed ||= !this.getFrame();
      // The controls need a state, so that the visitor can correct the setting.
      if (!this.getFrame() && this.engines[0]?.isStopped === false) this.state = (await this.engines[0].request("state")).body;
      throw error;
    } finally {
      this.#finishIntent(isNewRun);
    }
  }

  /** @param {PageState} state */
  #setState(state) {
    this.state = state;
    this.#hasFailed = false;
    for (const name of this.#files.keys()) {
      if (!Object.values(state.files).includes(name) && !Object.values(state.home).includes(name)) this.#files.delete(name);
    }
    replaceAddress(state.address);
  }

  /** @param {boolean} isNewRun */
  #finishIntent(isNewRun) {
    for (const engine of this.engines.splice(this.state?.runs.length ?? 1)) engine.stop();
    this.#storeDeferredEvents();
    this.#isLoading = false;
    if (isNewRun) {
      dismissNotice();
      this.dispatchEvent(new CustomEvent("start"));
    }
    for (const type of ["state", "queue"]) this.dispatchEvent(new CustomEvent(type));
    this.engines.forEach((_, runIndex) => this.dispatchEvent(new CustomEvent("frame", { detail: runIndex })));
    this.emit("change");
  }
}

const addressRetryDelay = 10_000;
let addressTimer = 0;

/** @param {string} address */
export const buildURL = (address) => location.href.split(/[?#]/)[0] + address;

/** Safari limits the rate of address changes, and a sandboxed frame may refuse them all. @param {string} address */
function replaceAddress(address, retryCount = 3) {
  clearTimeout(addressTimer);
  try {
    history.replaceState(null, "", buildURL(address));
  } catch {
    if (retryCount > 0) addressTimer = setTimeout(replaceAddress, addressRetryDelay, address, retryCount - 1);
  }
}
