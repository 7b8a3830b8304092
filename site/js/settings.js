// The dialog of all settings, built from the engine's table of options.
import { createCheckbox, createElement, getCheckedValues, getDialog, getElement, getInput, queryAll, setText } from "./dom.js";
import { formatError } from "./notice.js";
import { applyRestrictions } from "./restrict.js";

/** @import {Lab} from "./lab.js" */
/** @import {Setting} from "./types.js" */

const fashionClassNames = ["T-shirt", "Trousers", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"];

/** Shows the values in force, so that no refused or outdated one stays on screen. @param {Lab} lab @param {string} [changedName] */
function showValues(lab, changedName) {
  const frame = lab.getFrame();
  for (const { name } of lab.state?.settings ?? []) {
    const input = getInput(`setting-${name}`);
    // The visitor may already be typing in the next field.
    if (!input || (input === document.activeElement && name !== changedName && input.value !== input.dataset.shown)) continue;
    const hasChanged = frame?.changes?.some((change) => change.option === name);
    input.value = (hasChanged && frame?.inForce[name]) || lab.getParameter(name);
    input.dataset.shown = input.value;
    input.placeholder = frame?.inForce[name] ?? "";
  }
  const chosenClasses = frame?.inForce.classes;
  for (const checkbox of /** @type {HTMLInputElement[]} */ (queryAll("#classes input"))) {
    checkbox.checked = !chosenClasses || chosenClasses.split(",").includes(checkbox.value);
  }
}

/** @param {Lab} lab @param {string} name @param {Promise<unknown>} request */
async function reportResult(lab, name, request) {
  setText(getElement("settings-error"), await request.then(() => "", formatError));
  showValues(lab, name);
}

/** @param {Lab} lab @param {Setting} setting */
function createField(lab, { name, help, range, choices }) {
  const input = choices
    ? createElement("select", {}, ...choices.map((choice) => createElement("option", {}, choice)))
    : createElement("input", { autocomplete: "off" });
  Object.assign(input, { id: `setting-${name}`, title: range });
  input.dataset.control = name;
  input.onchange = () => reportResult(lab, name, lab.chooseOption(name, input.value));
  return createElement("label", {}, createElement("b", {}, name), input, createElement("small", {}, help));
}

/** @param {Lab} lab */
function showClasses(lab) {
  const fieldset = getElement("classes");
  const labels = lab.getFrame()?.classes ?? [];
  const getName = (/** @type {string} */ label) => (lab.getParameter("data") === "fashion" ? fashionClassNames[Number(label)] : label);
  fieldset.hidden = labels.length === 0;
  queryAll(".row", fieldset)[0].replaceChildren(...labels.map((label) => createCheckbox(label, true, getName(label))));
  fieldset.onchange = () => {
    const checked = getCheckedValues(fieldset);
    if (checked.length === 0) return reportResult(lab, "classes", Promise.reject(new Error("Choose at least one class")));
    return reportResult(lab, "classes", lab.chooseOption("classes", checked.length === labels.length ? "" : checked.join()));
  };
}

/** @param {Lab} lab @param {string} [focusedName] the option whose field gets the focus */
export function openSettings(lab, focusedName) {
  getElement("fields").replaceChildren(...(lab.state?.settings ?? []).map((setting) => createField(lab, setting)));
  setText(getElement("settings-error"), "");
  showClasses(lab);
  showValues(lab);
  applyRestrictions(lab);
  getDialog("settings").showModal();
  if (focusedName) getInput(`setting-${focusedName}`).select();
}

/** @param {Lab} lab */
export function mountSettings(lab) {
  getElement("open-settings").onclick = () => openSettings(lab);
}
