// The HTML that lies over the canvas, at the positions that the view gives.
import { createElement, getElement, getRunIndex, queryAll, resizeChildren, setText } from "./dom.js";

/** @import {Action, Button, Overlay, RenderLabel} from "./types.js" */

/** Returns the CSS pixels in the view's unit of length, which is 1 at a root font size of 14. */
export const getZoom = () => parseFloat(getComputedStyle(document.documentElement).fontSize) / 14;

/** The layout allows for a font a little wider than Arial. Returns the factor that shrinks a still wider system font to fit. */
function measureFontScale() {
  const allowedWidth = 1010;
  const context = /** @type {CanvasRenderingContext2D} */ (createElement("canvas", {}).getContext("2d"));
  context.font = `100px ${getComputedStyle(document.documentElement).fontFamily}`;
  return Math.min(1, allowedWidth / context.measureText("earnings 1,000 Layer").width);
}
const fontScale = measureFontScale();

/** @param {RenderLabel[]} labels */
function showLabels(labels) {
  const spans = resizeChildren(getElement("labels"), labels.length, "span");
  const zoom = getZoom();
  labels.forEach(({ text, x, y, align = 0, size, color, bold, vertical }, i) => {
    setText(spans[i], text);
    Object.assign(spans[i].style, {
      transform: `translate(${Math.round(x * zoom)}px, ${Math.round(y * zoom)}px) rotate(${vertical ? -90 : 0}deg) translate(${-100 * align}%, -50%)`,
      textAlign: ["left", "center", "right"][2 * align],
      fontSize: `${size * zoom * fontScale}px`,
      fontWeight: bold ? "700" : "",
      color: `var(--${color})`,
    });
  });
}

/** Gives a button an action, which explain.js performs. @param {HTMLElement} button @param {Action | null | undefined} action */
export function setAction(button, action) {
  button.dataset.query = action?.query ?? "";
  if (!button.matches(".stepper")) button.ariaPressed = action ? String(action.isPressed ?? false) : null;
}

/** A plot's buttons are one tab stop, within which the arrow keys move. @param {KeyboardEvent} event */
function moveFocus(event) {
  const button = /** @type {HTMLElement} */ (event.currentTarget);
  const siblings = /** @type {HTMLElement[]} */ ([...(button.parentElement?.children ?? [])]);
  const rowLength = siblings.filter((other) => other.style.top === siblings[0].style.top).length;
  const offset = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -rowLength, ArrowDown: rowLength }[event.key];
  if (offset === undefined) return;
  event.preventDefault();
  const next = siblings[siblings.indexOf(button) + offset];
  if (!next) return;
  button.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

/** @param {HTMLElement} plot @param {Button[]} buttons */
function showButtons(plot, buttons) {
  const elements = resizeChildren(plot, buttons.length, "button");
  const zoom = getZoom();
  // A plot that takes the focus itself has its own keys.
  const tabStop = plot.tabIndex < 0 ? Math.max(0, elements.indexOf(/** @type {HTMLElement} */ (document.activeElement))) : -1;
  buttons.forEach((button, i) => {
    setAction(elements[i], button);
    Object.assign(elements[i], { ariaLabel: button.name, title: button.name, tabIndex: i === tabStop ? 0 : -1, onkeydown: moveFocus });
    Object.assign(elements[i].style, { left: `${button.x * zoom}px`, top: `${button.y * zoom}px`, width: `${button.w * zoom}px`, height: `${button.h * zoom}px` });
  });
}

/** @param {Overlay} overlay */
export function showOverlay({ labels, buttons }) {
  showLabels(labels ?? []);
  for (const plot of queryAll("[data-draw]")) {
    showButtons(plot, buttons?.filter((button) => button.panel === plot.dataset.draw && button.run === getRunIndex(plot)) ?? []);
  }
}
