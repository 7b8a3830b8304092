// The glossary's dialog.
import { createElement, getElement } from "../js/dom.js";
import { typesetHTML } from "./content.js";
import { showDialog } from "./widgets.js";

/** @import {Term} from "./course.js" */

/** @param {Term} term */
const createEntry = ({ id, title, html }) => createElement("section", { id: `term-${id}`, tabIndex: -1 }, createElement("h3", {}, title), ...typesetHTML(html).nodes);

/** Opens the glossary at a term, or at its top. @param {Term[]} terms @param {string} [id] */
export function showTerm(terms, id) {
  if (!getElement("glossary")) showDialog("glossary", "Glossary", createElement("div", { id: "terms", className: "prose" }, ...terms.map(createEntry)));
  const list = getElement("terms");
  const entry = getElement(`term-${id}`);
  for (const section of list.children) section.ariaCurrent = section === entry ? "true" : null;
  entry?.focus({ preventScroll: true });
  // Unlike scrollIntoView, this does not scroll an embedding page.
  list.scrollTop = entry ? entry.offsetTop - list.offsetTop : 0;
}
