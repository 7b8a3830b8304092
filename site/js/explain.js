// Shows the frame's explanation of one example. The engine gives every button the parameters that it sets.
import { coalesceCalls, getElement, getInput, queryAll, resizeChildren, setText } from "./dom.js";
import { setAction } from "./overlay.js";

/** @import {Lab} from "./lab.js" */
/** @import {Action, Explanation, Field, Frame} from "./types.js" */
/** @import {View} from "./view.js" */

/** @param {string} id @param {Action[] | null} actions */
function showButtons(id, actions) {
  resizeChildren(getElement(id), actions?.length ?? 0, "button").forEach((button, i) => {
    const action = /** @type {Action[]} */ (actions)[i];
    button.className = "small";
    setText(button, action.name);
    setAction(button, action);
  });
}

/** @param {Field[]} fields */
function showFields(fields) {
  const hasPredictions = fields.some((field) => field.prediction);
  getElement("explain-prediction").hidden = !hasPredictions;
  resizeChildren(getElement("explain-field-rows"), fields.length, "tr").forEach((row, i) => {
    const { name, value, prediction, toggle } = fields[i];
    const cells = resizeChildren(row, hasPredictions ? 3 : 2, "td");
    const [button] = resizeChildren(cells[1], 1, "button");
    setText(cells[0], name);
    setText(button, value);
    button.toggleAttribute("disabled", !toggle);
    button.ariaLabel = toggle ? `${value}. ${toggle.name}` : null;
    setAction(button, toggle);
    if (hasPredictions) setText(cells[2], prediction);
  });
}

/** @param {(string[] | null)[]} table */
function showCompletions(table) {
  resizeChildren(getElement("explain-completion-rows"), table.length, "tr").forEach((row, i) => {
    const texts = table[i] ?? [];
    resizeChildren(row, texts.length, i === 0 ? "th" : "td").forEach((cell, column) => setText(cell, texts[column]));
  });
}

/** Leaves an input alone while the visitor is using it. @param {string} id @param {number} value @param {number} [max] */
function showNumber(id, value, max = 100) {
  const input = getInput(id);
  input.max = String(max);
  if (!input.matches(":focus")) input.value = String(value);
}

/** @param {Explanation} explanation @param {Frame["look"]} look */
function showExplanation(explanation, look) {
  const { view, posterior, walk } = explanation;
  Object.assign(getElement("explain").dataset, { view, look });
  for (const element of queryAll("#explain [data-views], #explain [data-looks]")) {
    const { views = view, looks = look } = element.dataset;
    element.toggleAttribute("hidden", !views.split(" ").includes(view) || !looks.split(" ").includes(look));
  }
  for (const name of /** @type {const} */ (["title", "heading", "summary", "caption"])) setText(getElement(`explain-${name}`), explanation[name]);
  setText(getElement("explain-warnings"), explanation.warnings?.join(" ") ?? "");
  showButtons("explain-tabs", explanation.tabs);
  showButtons("explain-masks", explanation.exampleActions);
  showButtons("explain-actions", explanation.actions);
  setAction(getElement("explain-previous"), explanation.previous);
  setAction(getElement("explain-next"), explanation.next);
  showNumber("explain-number", explanation.example, explanation.exampleCount);
  showFields(explanation.fields ?? []);
  showCompletions(explanation.completions?.table ?? []);
  if (posterior) getElement("explain-gap").ariaLabel = `Log-likelihood ${posterior.logLikelihood} and fit (ELBO) ${posterior.elbo}, in nats`;
  if (!walk) return;
  showNumber("explain-towards", walk.towards, explanation.exampleCount);
  showNumber("explain-walk", walk.percent);
}

/** Sets the parameters of the action under a click, if there is one. @param {Lab} lab @param {MouseEvent} event */
async function performAction(lab, event) {
  const button = /** @type {HTMLElement | null} */ (/** @type {Element} */ (event.target).closest("[data-query]"));
  if (!button?.dataset.query) return;
  event.stopPropagation();
  const values = Object.fromEntries(new URLSearchParams(button.dataset.query));
  if (lab.mode !== "explain") await lab.dispatch({ kind: "enter", mode: "explain" });
  await lab.setParameters(values);
}

/** @param {Lab} lab @param {View} view */
export function mountExplain(lab, view) {
  const setParameters = coalesceCalls((/** @type {Record<string, string>} */ values) => lab.setParameters(values));
  getElement("stage").addEventListener("click", (event) => performAction(lab, event), { capture: true });
  getInput("explain-number").onchange = () => setParameters({ example: getInput("explain-number").value, clamp: "", reveal: "0", walk: "0" });
  getInput("explain-towards").onchange = () => setParameters({ towards: getInput("explain-towards").value });
  getInput("explain-walk").oninput = () => setParameters({ walk: getInput("explain-walk").value });

  const map = getElement("explain-map");
  const hover = coalesceCalls(async (/** @type {MouseEvent | null} */ event) => map.classList.toggle("pointing", (await view.movePointer(event)) > 0));
  map.onpointermove = hover;
  map.onpointerleave = (event) => event.pointerType === "mouse" && hover(null);
  map.onclick = async (event) => {
    const example = await view.movePointer(event);
    if (example > 0) setParameters({ example: String(example) });
  };

  lab.on("change", () => {
    const frame = lab.getFrame();
    getElement("stage").toggleAttribute("data-fixed-mode", Boolean(lab.state?.restrictions.modes) || lab.getParameter("hide").split(",").includes("header"));
    // A summary that changes with every step of training would flood a screen reader.
    getElement("explain-summary").ariaLive = lab.status === "running" ? "off" : "polite";
    if (frame?.explanation) showExplanation(frame.explanation, frame.look);
  });
}
