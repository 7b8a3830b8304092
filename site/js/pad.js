// A small canvas to draw on with a mouse, a finger or the keys.
import { getColor } from "./dom.js";

/** The value of a pixel that was erased, and so is unknown rather than blank. */
const erasedLevel = -1;
/** @type {Record<string, [number, number]>} */
const offsetsByKey = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Pad {
  #canvas;
  #onChange;
  #position = { x: 0, y: 0 };
  #isPenDown = false;
  /** Grey levels from 0 to 255, or erased. @type {number[]} */
  ink = [];
  isErasing = false;

  /** @param {HTMLCanvasElement} canvas @param {() => void} onChange */
  constructor(canvas, onChange) {
    this.#canvas = canvas;
    this.#onChange = onChange;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#position = this.#toPixel(event);
      this.#isPenDown = true;
      this.#moveTo(this.#position);
    };
    canvas.onpointermove = (event) => this.#isPenDown && canvas.hasPointerCapture(event.pointerId) && this.#moveTo(this.#toPixel(event));
    canvas.onlostpointercapture = () => (this.#isPenDown = false);
    canvas.onfocus = canvas.onblur = () => this.paint();
    canvas.onkeydown = (event) => {
      if (event.key !== " " && !offsetsByKey[event.key]) return;
      event.preventDefault();
      if (event.key === " ") this.#isPenDown = !this.#isPenDown;
      const [dx, dy] = offsetsByKey[event.key] ?? [0, 0];
      const clampValue = (/** @type {number} */ value, /** @type {number} */ size) => Math.max(0.5, Math.min(size - 0.5, value));
      this.#moveTo({ x: clampValue(this.#position.x + dx, canvas.width), y: clampValue(this.#position.y + dy, canvas.height) });
    };
  }

  /** @param {number} width @param {number} height */
  clear(width, height) {
    Object.assign(this.#canvas, { width, height }).style.setProperty("--aspect", String(width / height));
    this.ink = new Array(width * height).fill(0);
    this.#position = { x: width / 2, y: height / 4 };
    this.paint();
  }

  /** @param {PointerEvent} event */
  #toPixel({ offsetX, offsetY }) {
    const scale = this.#canvas.width / this.#canvas.clientWidth;
    return { x: offsetX * scale, y: offsetY * scale };
  }

  /** @param {{x: number, y: number}} to */
  #moveTo(to) {
    const from = this.#position;
    this.#position = to;
    if (this.#isPenDown) {
      const stampCount = Math.ceil(2 * Math.hypot(to.x - from.x, to.y - from.y)) || 1;
      for (let i = 1; i <= stampCount; i++) this.#stamp(from.x + ((to.x - from.x) * i) / stampCount, from.y + ((to.y - from.y) * i) / stampCount);
      this.#onChange();
    }
    this.paint();
  }

  /** The pen is as wide as the strokes of MNIST's digits. @param {number} x @param {number} y */
  #stamp(x, y) {
    const { width } = this.#canvas;
    const radius = width / (this.isErasing ? 8 : 22);
    this.ink.forEach((level, pixel) => {
      const coverage = radius + 0.5 - Math.hypot((pixel % width) + 0.5 - x, Math.floor(pixel / width) + 0.5 - y);
      if (coverage > 0) this.ink[pixel] = this.isErasing ? erasedLevel : Math.max(level, Math.round(255 * Math.min(1, coverage)));
    });
  }

  paint() {
    const { width, height } = this.#canvas;
    const image = new ImageData(width, height);
    const ink = getColor("adds");
    const erasedColor = getColor("removes");
    this.ink.forEach((level, pixel) => image.data.set(level === erasedLevel ? [...erasedColor, 110] : [...ink, level], 4 * pixel));
    if (this.#canvas.matches(":focus-visible")) {
      image.data.set([...getColor("removes"), 255], 4 * (Math.floor(this.#position.y) * width + Math.floor(this.#position.x)));
    }
    this.#canvas.getContext("2d")?.putImageData(image, 0, 0);
  }
}
