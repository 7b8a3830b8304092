// Turns the compiler's HTML, in which all of an author's text is escaped, and students' plain text into elements.
import temml from "temml";
import { createElement, queryAll } from "../js/dom.js";

/** Pandoc's rule, as in lessons, so that "$5 and $10" is text. The one group makes split() return the formulas at odd indices. */
const formulaPattern = /(\$\$[^$]+\$\$|(?<!\\)\$(?!\s)[^$]*[^$\s\\]\$(?!\d))/;
/** The largest width or height that a formula may request, in em and in pt. */
const maxSize = /** @type {[number, number]} */ ([20, 200]);

/** Typesets tex into element. On failure it shows the source, and returns the reason. @param {HTMLElement} element @param {string} tex */
function typesetFormula(element, tex) {
  try {
    temml.render(tex, element, { displayMode: element.classList.contains("display"), throwOnError: true, maxSize });
    return undefined;
  } catch (error) {
    // Temml throws a TypeError, not a ParseError, on some truncated input such as "x^".
    const reason = error instanceof TypeError ? `the formula ${tex} is incomplete` : /** @type {Error} */ (error).message.trim().split(/ at (?:position|end)/)[0];
    Object.assign(element, { textContent: tex, className: "error", title: reason });
    return reason;
  }
}

/** Returns the nodes of html with their maths typeset, and each formula's error as "LINE: MESSAGE". @param {string} html */
export function typesetHTML(html) {
  const body = document.adoptNode(new DOMParser().parseFromString(`<body>${html}`, "text/html").body);
  /** @type {string[]} */
  const errors = [];
  for (const formula of queryAll(".maths", body)) {
    const reason = typesetFormula(formula, formula.textContent ?? "");
    if (reason) errors.push(`${formula.dataset.line}: ${reason}`);
  }
  return { nodes: [...body.childNodes], errors };
}

/** @param {string} text */
export const hasMaths = (text) => formulaPattern.test(text);

/** Returns untrusted text as strings, with its $maths$ typeset. @param {string} text */
export function typesetText(text) {
  return text.split(formulaPattern).map((part, index) => {
    if (index % 2 === 0) return part;
    const formula = createElement("span", { className: part.startsWith("$$") ? "display" : "" });
    typesetFormula(formula, part.replace(/^\$+|\$+$/g, ""));
    return formula;
  });
}
