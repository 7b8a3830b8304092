// Paints the stage onto one canvas: the panels, the view's drawing, and the HTML text over both.
import { queryAll, getElement } from "./dom.js";

const margin = 10;

/** @param {CanvasRenderingContext2D} context @param {HTMLElement} element */
function paintBox(context, element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  context.beginPath();
  context.roundRect(x, y, width, height, parseFloat(style.borderRadius));
  context.fillStyle = style.backgroundColor;
  context.fill();
  if (element instanceof HTMLCanvasElement) context.drawImage(element, x, y, width, height);
}

/** Paints each word where the browser has laid it out. @param {CanvasRenderingContext2D} context @param {Text} text */
function paintText(context, text) {
  const parent = text.parentElement;
  if (!parent?.checkVisibility() || parent.closest("button, label, #loading, .visually-hidden, .figure-tools")) return;
  const style = getComputedStyle(parent);
  const clipRects = [parent.closest("li"), parent.closest("th"), parent.closest(".terms, #rows")].flatMap((box) => box?.getBoundingClientRect() ?? []);
  context.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  context.fillStyle = style.color;
  const range = new Range();
  for (const { 0: word, index } of text.data.matchAll(/\S+/g)) {
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    const rect = range.getBoundingClientRect();
    if (clipRects.some((box) => rect.right > box.right || rect.top < box.top - 1 || rect.bottom > box.bottom + 1)) continue;
    context.fillText(word, rect.x, rect.y + context.measureText(word).fontBoundingBoxAscent);
  }
}

/** Returns the context of a new canvas. @param {ImageData} drawing @param {number} scale pixels for each CSS pixel */
export async function paintStage(drawing, scale) {
  const bitmap = await createImageBitmap(drawing);
  const stage = getElement("stage");
  const { x, y, width, height } = stage.getBoundingClientRect();
  const canvas = document.createElement("canvas");
  canvas.width = Math.round((width + 2 * margin) * scale);
  canvas.height = Math.round((height + 2 * margin) * scale);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.fillStyle = getComputedStyle(document.body).backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.setTransform(scale, 0, 0, scale, (margin - x) * scale, (margin - y) * scale);
  context.imageSmoothingQuality = "high";
  for (const box of queryAll(".panel, canvas", stage)) if (box.checkVisibility()) paintBox(context, box);
  context.drawImage(bitmap, x, y, getElement("view").clientWidth, getElement("view").clientHeight);
  bitmap.close();
  const walker = document.createTreeWalker(stage, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) paintText(context, /** @type {Text} */ (walker.currentNode));
  return context;
}
