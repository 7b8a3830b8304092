// Lists of words or named columns, which stand in for pictures.
import { resizeChildren, setText } from "./dom.js";

/** @import {Terms, Unit} from "./types.js" */

/** A unit's name in URLs and requests. @param {Unit} unit */
export const formatUnitName = (unit) => `${unit.layer}-${unit.id + 1}`;

/** @param {HTMLElement} list @param {Terms[]} rows @param {Unit} [chosen] */
export function showTerms(list, rows, chosen) {
  resizeChildren(list, rows.length, "li").forEach((item, row) => {
    const { unit, terms } = rows[row];
    if (unit) item.dataset.unit = formatUnitName(unit);
    item.classList.toggle("chosen", Boolean(unit && chosen && formatUnitName(unit) === formatUnitName(chosen)));
    resizeChildren(item, terms?.length ?? 0, "span").forEach((span, i) => {
      const { name, strength } = (terms ?? [])[i];
      setText(span, `${name} `);
      span.className = strength < 0 ? "against" : strength > 0.7 ? "strong" : "";
      span.style.setProperty("--strength", Math.abs(strength).toFixed(1));
    });
  });
}
