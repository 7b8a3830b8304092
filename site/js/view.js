// The iframe in which Ebitengine draws. It is told where the panels are, and can be reloaded at any time.
import { coalesceCalls, createElement, getColor, getElement, getRunIndex, queryAll } from "./dom.js";
import { fetchCompressed } from "./download.js";
import { getZoom, showOverlay } from "./overlay.js";
import { frameDocument, Program } from "./program.js";

/** @import {Lab} from "./lab.js" */
/** @import {FigureRequest, Frame, Hit, Message, Panel} from "./types.js" */

const colorNames = ["ink", "muted", "panel", "ground", "adds", "removes", "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"];
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class View {
  #lab;
  /** @type {HTMLIFrameElement | null} */
  #iframe = null;
  /** @type {Program | null} */
  #program = null;
  #hasStarted = false;
  #isSoftwareRenderer = false;
  loading = false;
  /** The JSON of the stage that the program was last sent. */
  #sentStage = "";
  /** While a film is being made, its frames are shown instead of the live ones. */
  #isFilming = false;
  #frameSenders = [0, 1].map((run) =>
    coalesceCalls(async (/** @type {Message<Frame> | null} */ frame) => this.#program?.requestJSON(`frame${run}`, frame?.json ?? "null", frame?.data)),
  );

  /** @param {Lab} lab */
  constructor(lab) {
    this.#lab = lab;
    // The other listeners must first show and hide the panels of the new state.
    lab.on("state", () => queueMicrotask(() => this.#handleState()));
    lab.on("frame", (run) => this.#sendFrame(run));
    lab.on("queue", () => this.#sendStage());
    const observer = new ResizeObserver(() => this.#sendStage());
    for (const element of [getElement("stage"), ...queryAll("[data-draw]")]) observer.observe(element);
    for (const media of [reducedMotion, matchMedia("(prefers-color-scheme: dark)"), matchMedia("(forced-colors: active)")]) {
      media.addEventListener("change", () => this.#sendStage());
    }
    this.#watchPixelRatio();
  }

  get available() {
    return this.#program !== null;
  }

  #handleState() {
    if (!this.#hasStarted && this.#lab.state && !this.#lab.getParameter("hide").split(",").includes("view")) this.#startProgram();
    this.#sendStage();
    for (const engine of this.#lab.engines) engine.request("throttle", this.#isThrottled);
  }

  async #startProgram() {
    this.#hasStarted = true;
    const renderer = getWebGLRenderer();
    if (renderer === null) return this.#showFailure("This browser has no WebGL 2");
    this.#isSoftwareRenderer = /swiftshader|llvmpipe|software|basic render/i.test(renderer);
    this.#setLoading(true);
    const code = await fetchCompressed("view").catch(() => this.#showFailure("The drawing program could not be loaded"));
    this.#setLoading(false);
    if (!code) return;
    const iframe = createElement("iframe", { id: "view", srcdoc: frameDocument, title: "Drawing of the panels", inert: true, tabIndex: -1 });
    // Ebitengine reloads its document when it loses its WebGL context, so this can run again.
    iframe.onload = () => {
      this.#program?.stop();
      this.#program = new Program({ role: "view", code }, iframe.contentWindow);
      this.#program.handlers.overlay = ({ body }) => showOverlay(body);
      this.#program.onCrash = (reason) => this.#showFailure(`Drawing stopped (${reason})`);
      this.#sentStage = "";
      this.#sendAll();
      this.#lab.emit("change");
    };
    this.#iframe = iframe;
    getElement("stage").append(iframe);
  }

  /** @param {boolean} loading */
  #setLoading(loading) {
    this.loading = loading;
    this.#lab.emit("change");
  }

  /** @param {string} cause */
  #showFailure(cause) {
    this.#program = null;
    getElement("no-view").textContent = `${cause}, so the network, the pictures and the curves cannot be drawn. Training and the numbers still work.`;
    getElement("no-view").hidden = false;
    showOverlay({ labels: [], buttons: [] });
    this.#lab.emit("change");
  }

  /** Ebitengine reads the pixel ratio once, so a zoom or a move to a projector needs a reload. */
  #watchPixelRatio() {
    const reload = () => {
      this.#iframe?.setAttribute("srcdoc", frameDocument);
      this.#watchPixelRatio();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", reload, { once: true });
  }

  /** Software rendering takes CPU time from training, so a run at full speed then gets fewer frames and no animation. */
  get #isThrottled() {
    return this.#isSoftwareRenderer && this.#lab.getParameter("speed") === "max";
  }

  #sendAll() {
    this.#sendStage();
    this.#frameSenders.forEach((_, run) => this.#sendFrame(run));
  }

  /** @param {number} run */
  #sendFrame(run) {
    if (this.#isThrottled) this.#sendStage();
    if (!this.#isFilming) this.#frameSenders[run](this.#lab.engines[run]?.latest ?? null);
  }

  /** Tells the program where to draw and in which colours, if that has changed. */
  #sendStage() {
    if (!this.#program) return;
    const stage = JSON.stringify({
      panels: queryAll("[data-draw]").map(measurePanel).filter((panel) => panel.w > 0),
      zoom: getZoom(),
      theme: Object.fromEntries(colorNames.map((name) => [name, getColor(name)])),
      reducedMotion: reducedMotion.matches || this.#isFilming || (this.#isThrottled && !this.#lab.getFrame()?.pass),
      byTime: this.#lab.getParameter("axis") === "time",
      runNames: this.#lab.state?.runs.map((run) => run.name),
      charts: this.#lab.queue.comparison?.charts,
    });
    if (stage === this.#sentStage) return;
    this.#sentStage = stage;
    this.#program.requestJSON("stage", stage);
  }

  /** Returns the unit under the pointer. @param {MouseEvent} event @returns {Promise<Hit | null>} */
  async findUnit(event) {
    return (await this.#program?.request("findUnit", convertToStage(event.clientX, event.clientY)))?.body ?? null;
  }

  /** Moves the pointer over the map, or with null away, and returns the number of the example there or 0. @param {MouseEvent | null} event @returns {Promise<number>} */
  async movePointer(event) {
    return (await this.#program?.request("movePointer", event && convertToStage(event.clientX, event.clientY)))?.body ?? 0;
  }

  /** Returns one panel as an SVG file. @param {FigureRequest} request */
  async renderFigure(request) {
    if (!this.#program) throw new Error("There is no drawing to export.");
    const { data } = await this.#program.request("figure", request);
    return new Blob([data], { type: "image/svg+xml" });
  }

  /** Shows recorded frames, one a run, or with null the live ones again. @param {Message<Frame>[] | null} frames */
  showRecordedFrames(frames) {
    this.#isFilming = frames !== null;
    this.#sendAll();
    frames?.forEach((frame, run) => this.#program?.requestJSON(`frame${run}`, frame.json, frame.data));
  }

  /** Returns the pixels of the next drawing, once its labels are shown. @returns {Promise<ImageData>} */
  capturePixels() {
    return new Promise((resolve, reject) => {
      if (!this.#program) return reject(new Error("There is no drawing to export."));
      this.#program.handlers.capture = ({ body, data }) => resolve(new ImageData(new Uint8ClampedArray(data.buffer), body.width, body.height));
      this.#program.request("capture").catch(reject);
    });
  }
}

/** Returns what to draw in a plot element, and where. @param {HTMLElement} plot @returns {Panel} */
export function measurePanel(plot) {
  const { x, y, width, height } = plot.getBoundingClientRect();
  const zoom = getZoom();
  return { name: plot.dataset.draw ?? "", run: getRunIndex(plot), columnCount: Number(plot.dataset.across ?? 0), ...convertToStage(x, y), w: width / zoom, h: height / zoom };
}

/** Converts viewport coordinates to the stage's. @param {number} x @param {number} y */
function convertToStage(x, y) {
  const origin = getElement("stage").getBoundingClientRect();
  return { x: (x - origin.x) / getZoom(), y: (y - origin.y) / getZoom() };
}

/** Returns the name of the WebGL 2 renderer, or null if there is none. */
function getWebGLRenderer() {
  const context = document.createElement("canvas").getContext("webgl2");
  if (!context) return null;
  const renderer = context.getParameter(context.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? context.RENDERER);
  context.getExtension("WEBGL_lose_context")?.loseContext();
  return String(renderer);
}
