// Shows what the file worker understood of the visitor's data, and turns each control into an edit for it.
import { getElement, createElement, formatNumber, queryAll, setText } from "./dom.js";

/** @import {Choice, ColumnPreview, LevelPreview, Preview, ReadEdit} from "./types.js" */
/** @typedef {(edit: ReadEdit) => void} OnEdit */

/** The text and the accessible name of each button of a level. */
const levelActions = { up: ["↑", "Move earlier"], down: ["↓", "Move later"], on: ["on", "Count as on"], missing: ["missing", "Count as missing"] };

/** @param {Choice} choice @param {string} name @param {number} column @param {OnEdit} onEdit */
function createSelect({ action, selected, options }, name, column, onEdit) {
  const items = options.map(({ value, title }) => createElement("option", { value, selected: value === selected }, title));
  const select = createElement("select", { id: `own-${action}-${column + 1}`, className: "small", ariaLabel: name, disabled: options.length < 2 }, ...items);
  select.onchange = () => onEdit({ action, column, value: select.value });
  return select;
}

/** @param {LevelPreview} level */
function createBar({ title, count, height, isMissing, isOn }) {
  const bar = createElement("span", { className: "bar", title: `${title}: ${formatNumber(count)}` });
  bar.classList.toggle("missing", isMissing);
  bar.classList.toggle("on", isOn);
  bar.style.setProperty("--size", `${100 * height}%`);
  return bar;
}

/** @param {LevelPreview} level @param {number} column @param {OnEdit} onEdit */
function createLevelRow(level, column, onEdit) {
  const buttons = Object.entries(levelActions).map(([action, [text, name]]) => {
    const properties = { id: `own-${action}-${column + 1}-${level.value}`, className: "small", title: name, ariaLabel: `${name}: ${level.title}` };
    const button = createElement("button", { ...properties, disabled: !level.actions?.includes(action) }, text);
    if (action === "on") button.ariaPressed = String(level.isOn);
    if (action === "missing") button.ariaPressed = String(level.isMissing);
    button.onclick = () => onEdit({ action, column, value: level.value });
    return button;
  });
  return createElement("li", {}, createElement("span", {}, level.title), createElement("span", { className: "count" }, createBar(level), formatNumber(level.count)), ...buttons);
}

/** @param {ColumnPreview} preview @param {number} column @param {boolean} isOpen @param {OnEdit} onEdit */
function createLevels({ summary, levels }, column, isOpen, onEdit) {
  const text = createElement("span", { title: summary }, summary);
  if (!levels) return createElement("div", { className: "levels" }, text);
  const histogram = createElement("span", { className: "histogram", ariaHidden: "true" }, ...levels.map(createBar));
  const list = createElement("ol", {});
  const details = createElement("details", { id: `own-levels-${column + 1}`, className: "levels", open: isOpen }, createElement("summary", {}, histogram, text), list);
  // A table of hundreds of columns would have tens of thousands of buttons.
  const fillList = () => list.hasChildNodes() || list.append(...levels.map((level) => createLevelRow(level, column, onEdit)));
  details.ontoggle = fillList;
  if (isOpen) fillList();
  return details;
}

/** @param {ColumnPreview[]} columns @param {OnEdit} onEdit */
function showColumns(columns, onEdit) {
  const openIds = new Set(queryAll("#own-columns details[open]").map(({ id }) => id));
  const rows = columns.map((preview, column) =>
    createElement(
      "li",
      {},
      createElement("span", { className: "name", title: preview.name }, preview.name),
      createSelect(preview.role, `Role of ${preview.name}`, column, onEdit),
      preview.type ? createSelect(preview.type, `Type of ${preview.name}`, column, onEdit) : createElement("span", {}),
      createLevels(preview, column, openIds.has(`own-levels-${column + 1}`), onEdit),
    ),
  );
  getElement("own-column-rows").replaceChildren(...rows);
  getElement("own-columns").hidden = rows.length === 0;
}

/** @param {Choice | null} choice @param {OnEdit} onEdit */
function showEncodings(choice, onEdit) {
  const buttons = (choice?.options ?? []).map(({ value, title }) => {
    const properties = { id: `own-encoding-${value}`, className: "small", ariaPressed: String(value === choice?.selected) };
    const button = createElement("button", properties, createElement("b", {}, value), createElement("span", {}, title));
    button.onclick = () => onEdit({ action: "encoding", column: 0, value });
    return button;
  });
  getElement("own-encodings").replaceChildren(...buttons);
  getElement("own-encodings").hidden = !choice;
}

/** @param {Preview} preview @param {OnEdit} onEdit */
export function showPreview({ error, findings, rows, picture, choices, columns, encodings }, onEdit) {
  const focusedId = document.activeElement?.closest("#understood [id]")?.id;
  getElement("findings").replaceChildren(...(findings ?? []).map((finding) => createElement("li", {}, finding)));
  const labels = (choices ?? []).map((choice) => createElement("label", { className: "inline" }, choice.title, createSelect(choice, choice.title, 0, onEdit)));
  getElement("own-choices").replaceChildren(...labels);
  showColumns(columns ?? [], onEdit);
  showEncodings(encodings, onEdit);
  setText(getElement("preview-rows"), rows?.join("\n") ?? "");
  getElement("preview-rows").hidden = !rows;
  getElement("preview-pictures").hidden = !picture;
  if (picture) getElement("preview-pictures").setAttribute("src", `data:image/png;base64,${picture}`);
  getElement("save-codebook").hidden = !columns;
  getElement("train-own").hidden = Boolean(error);
  getElement("understood").hidden = false;
  const focused = document.getElementById(focusedId ?? "train-own");
  const target = focused?.matches(":disabled") ? queryAll("button:enabled", focused.parentElement ?? undefined)[0] : focused;
  target?.focus({ preventScroll: true });
}
