// Small helpers for the document. Text is only ever set as text.

// Safari has this from 17.4 on.
Element.prototype.checkVisibility ??= /** @this {Element} */ function () {
  return this.getClientRects().length > 0;
};

/** @param {string} id */
export const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const getInput = (id) => /** @type {HTMLInputElement} */ (getElement(id));
/** @param {string} id */
export const getDialog = (id) => /** @type {HTMLDialogElement} */ (getElement(id));

/** @param {string} selector @param {ParentNode} [root] */
export const queryAll = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {...(Node | string)} children
 */
export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/** Adds or removes children until parent has count. @param {Element} parent @param {number} count @param {keyof HTMLElementTagNameMap} tag */
export function resizeChildren(parent, count, tag) {
  while (parent.children.length > count) parent.lastElementChild?.remove();
  while (parent.children.length < count) parent.append(createElement(tag, {}));
  return /** @type {HTMLElement[]} */ ([...parent.children]);
}

/** Skips an unchanged text, which avoids a layout and a screen reader's announcement. @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} value @param {boolean} checked @param {string} [name] */
export const createCheckbox = (value, checked, name = value) => createElement("label", { className: "inline" }, createElement("input", { type: "checkbox", value, checked }), name);

/** @param {HTMLElement} group */
export const getCheckedValues = (group) => queryAll(":checked", group).map((box) => /** @type {HTMLInputElement} */ (box).value);

/** @param {number} value @param {number} [decimals] */
export const formatNumber = (value, decimals = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals }).replace("-", "−");

/** The index of the run that an element belongs to. @param {HTMLElement} element */
export const getRunIndex = (element) => Number(/** @type {HTMLElement | null} */ (element.closest("[data-run]"))?.dataset.run ?? 0);

/** One element for each colour, because restyling a single one would force a style recalculation for each reading. @type {Record<string, HTMLElement>} */
const colorProbes = {};

/** A colour of the style sheet, as red, green and blue. @param {string} name */
export function getColor(name) {
  if (!colorProbes[name]) {
    colorProbes[name] = document.body.appendChild(createElement("span", { hidden: true }));
    // Forced-colours mode would otherwise replace every computed value with the system's text colour.
    colorProbes[name].style.forcedColorAdjust = "none";
    colorProbes[name].style.color = `var(--${name})`;
  }
  return (getComputedStyle(colorProbes[name]).color.match(/[\d.]+/g) ?? []).slice(0, 3).map((channel) => Math.round(Number(channel)));
}

/**
 * Wraps an action so that calls made while it is busy collapse into one, with the latest value.
 * @template T @param {(value: T) => Promise<unknown>} action @returns {(value: T) => Promise<void>}
 */
export function coalesceCalls(action) {
  /** @type {T[]} */
  let pending = [];
  let isBusy = false;
  return async (value) => {
    pending = [value];
    if (isBusy) return;
    isBusy = true;
    try {
      while (pending.length > 0) await action(pending.splice(0)[0]);
    } finally {
      isBusy = false;
    }
  };
}
