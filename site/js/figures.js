// Saves any plot alone, with its title, labels and caption, as SVG or PNG.
import { createElement, getElement, queryAll } from "./dom.js";
import { showNotice } from "./notice.js";
import { saveFile } from "./save.js";
import { measurePanel } from "./view.js";

/** @import {Lab} from "./lab.js" */
/** @import {View} from "./view.js" */

/** The pixels of a PNG file in the view's unit of length. */
const pngScale = 4;

/** @param {ParentNode} parent */
const getVisiblePlots = (parent) => queryAll("[data-draw]:not(#explain-choices)", parent).filter((plot) => plot.checkVisibility());

/** @param {Element | null | undefined} element */
const getVisibleText = (element) => (element instanceof HTMLElement ? element.innerText.replace(/\s+/g, " ").trim() : "");

/** Returns the title and the caption of a plot, from its panel. @param {HTMLElement} plot */
function describePlot(plot) {
  const panel = plot.closest(".panel") ?? plot;
  const heading = queryAll("h2, .figure", panel).map(getVisibleText).filter(Boolean).join(": ");
  const name = heading && getVisiblePlots(panel).length === 1 ? "" : plot.ariaLabel;
  return { title: [heading, name].filter(Boolean).join(". "), caption: getVisibleText(panel.querySelector(".caption")) };
}

/** Returns a plot as SVG, at the size of a slide's figure or at its own if that is larger. @param {View} view @param {HTMLElement} plot @param {boolean} forPrint */
function renderPlot(view, plot, forPrint) {
  const panel = measurePanel(plot);
  const minSize = panel.name === "network" ? { w: 840, h: 560 } : { w: 600, h: panel.columnCount ? 600 / panel.columnCount : 340 };
  return view.renderFigure({ panel: { ...panel, w: Math.max(panel.w, minSize.w), h: Math.max(panel.h, minSize.h) }, ...describePlot(plot), forPrint });
}

/** Returns each visible plot as SVG. Reports print these, so they are in the light theme whatever the screen's. @param {View} view */
export function exportFigures(view) {
  const plots = view.available ? getVisiblePlots(getElement("stage")) : [];
  return Promise.all(plots.map(async (plot) => ({ ...describePlot(plot), blob: await renderPlot(view, plot, true) })));
}

/** @param {Blob} svg @returns {Promise<Blob>} */
async function rasterizeSVG(svg) {
  // In an opaque origin a blob: URL taints the canvas, and a data: URL does not.
  const image = createElement("img", { src: `data:image/svg+xml,${encodeURIComponent(await svg.text())}` });
  await image.decode();
  const canvas = createElement("canvas", { width: pngScale * image.width, height: pngScale * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return encodePNG(canvas);
}

/** @param {HTMLCanvasElement} canvas @returns {Promise<Blob>} */
export const encodePNG = (canvas) =>
  new Promise((resolve, reject) => canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error(`A picture of ${canvas.width}×${canvas.height} pixels is too large.`)))));

/** @param {View} view @param {HTMLDetailsElement} menu @param {HTMLElement} plot @param {boolean} showsName */
function createMenuItem(view, menu, plot, showsName) {
  const buttons = ["png", "svg"].map((format) => {
    async function onclick() {
      menu.open = false;
      try {
        const svg = await renderPlot(view, plot, false);
        saveFile(`fabia-${plot.dataset.draw}.${format}`, format === "png" ? await rasterizeSVG(svg) : svg);
      } catch (error) {
        showNotice(error);
      }
    }
    return createElement("button", { className: "small", value: format, onclick }, format.toUpperCase());
  });
  return createElement("li", {}, showsName ? createElement("span", {}, plot.ariaLabel ?? "") : "", ...buttons);
}

/** Adds the save menu and the full-screen button to each panel that has a plot and a heading. @param {Lab} lab @param {View} view */
export function mountFigures(lab, view) {
  const template = /** @type {HTMLTemplateElement} */ (getElement("tools-template"));
  for (const panel of queryAll("#stage .panel:has(.head):has([data-draw])")) {
    queryAll(".head", panel)[0].append(template.content.cloneNode(true));
    const menu = /** @type {HTMLDetailsElement} */ (queryAll(".figure-tools details", panel)[0]);
    menu.onclick = () => {
      const plots = getVisiblePlots(panel);
      if (!menu.open) queryAll("ul", menu)[0].replaceChildren(...plots.map((plot) => createMenuItem(view, menu, plot, plots.length > 1)));
    };
    addEventListener("pointerdown", (event) => {
      if (!event.composedPath().includes(menu)) menu.open = false;
    });
    lab.on("change", () => menu.toggleAttribute("hidden", !view.available || !panel.querySelector("[data-draw]:not([hidden])")));
  }
}
