// The inspector. Hovering over a unit shows it; a click, a tap or a key pins it.
import { coalesceCalls, formatNumber, getElement, getInput, getRunIndex, queryAll, setText } from "./dom.js";
import { formatUnitName } from "./terms.js";

/** @import {Lab} from "./lab.js" */
/** @import {View} from "./view.js" */
/** @typedef {{runIndex: number, name: string}} Selection name is a unit's, a rule such as "weakest", or a move such as "next" */

/** @type {Record<string, string>} */
const movesByKey = { ArrowRight: "next", ArrowLeft: "previous", ArrowUp: "up", ArrowDown: "down", Enter: "here" };

/** @param {Lab} lab @param {View} view */
export function mountInspector(lab, view) {
  /** @type {Selection | null} */
  let pinned = null;
  let shownJSON = "";
  /** The value of the parameter inspect that matches pinned, or "" after a new run has started. */
  let parameter = "off";
  /** While the address is catching up with pinned, the states that arrive hold older values. */
  let isWritingAddress = false;
  const writeAddress = coalesceCalls(async (/** @type {string} */ inspect) => {
    isWritingAddress = true;
    await lab.setParameters({ inspect }).finally(() => (isWritingAddress = false));
  });

  /** Returns the name of the unit that the engine selected. @param {Selection | null} selection */
  async function showUnit(selection) {
    shownJSON = JSON.stringify(selection);
    const replies = await Promise.all(lab.engines.map((engine, runIndex) => engine.request("inspect", runIndex === selection?.runIndex ? selection.name : "")));
    return /** @type {string} */ (replies[selection?.runIndex ?? 0].body);
  }

  /** @param {Selection | null} selection */
  async function pinUnit(selection) {
    getElement("stage").toggleAttribute("data-pinned", selection !== null);
    const name = await showUnit(selection);
    pinned = selection && name ? { runIndex: selection.runIndex, name } : null;
    parameter = pinned?.runIndex === 0 ? pinned.name : "off";
    writeAddress(parameter);
  }

  /** @param {MouseEvent} event @returns {Promise<Selection | null>} */
  async function findUnitAt(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    const listedName = /** @type {HTMLElement | null} */ (target.closest("[data-unit]"))?.dataset.unit;
    if (listedName) return { runIndex: getRunIndex(target), name: listedName };
    const hit = target.matches(".plot") ? await view.findUnit(event) : null;
    target.classList.toggle("pointing", hit !== null);
    return hit && { runIndex: hit.run, name: formatUnitName(hit.unit) };
  }

  const handleHover = coalesceCalls(async (/** @type {MouseEvent | null} */ event) => {
    const selection = event ? await findUnitAt(event) : null;
    // A pinned unit stays, so that the pointer can cross the others on its way to the buttons.
    if (!pinned && (selection || !event) && JSON.stringify(selection) !== shownJSON) await showUnit(selection);
  });

  for (const area of queryAll(".network .plot, .topics, #earnings .plot")) {
    area.onpointermove = (event) => event.pointerType === "mouse" && handleHover(event);
    area.onpointerleave = (event) => event.pointerType === "mouse" && handleHover(null);
    area.onclick = async (event) => {
      await pinUnit(await findUnitAt(event));
      // On a phone the inspector is below the fold.
      if (pinned) getElement("inspector").scrollIntoView({ block: "nearest" });
    };
  }
  const moveSelection = coalesceCalls(pinUnit);
  for (const plot of queryAll(".network .plot")) {
    plot.onkeydown = (event) => {
      if (!movesByKey[event.key]) return;
      event.preventDefault();
      moveSelection({ runIndex: getRunIndex(plot), name: movesByKey[event.key] });
    };
  }
  getElement("stage").addEventListener("keydown", (event) => event.key === "Escape" && pinUnit(null));
  getElement("close-inspector").onclick = () => {
    queryAll(".network .plot")[pinned?.runIndex ?? 0].focus();
    pinUnit(null);
  };
  lab.on("start", () => (parameter = ""));
  lab.on("state", () => {
    if ((isWritingAddress && parameter) || lab.getParameter("inspect") === parameter || !lab.getFrame()) return;
    parameter = lab.getParameter("inspect");
    pinned = parameter === "off" ? null : { runIndex: 0, name: parameter };
    getElement("stage").toggleAttribute("data-pinned", pinned !== null);
    showUnit(pinned);
  });
  getElement("release").onclick = () => lab.broadcast("release");
  lab.on("change", () => showInspection(lab));
}

/** @param {Lab} lab */
function showInspection(lab) {
  getElement("release").hidden = !lab.getFrame()?.forced;
  const runIndex = lab.frames.findIndex((frame) => frame?.inspection);
  const frame = lab.getFrame(runIndex);
  if (!frame?.inspection) return;
  const { unit, title, verdict, pruned, earned, price } = frame.inspection;
  getElement("inspector").dataset.run = String(runIndex);
  const account = `Earns ${formatNumber(earned)} nats against a price of ${formatNumber(price)}.`;
  if (getElement("unit-title").textContent !== title && document.activeElement?.matches(".network .plot")) {
    setText(getElement("unit-announcement"), `${title}. ${account} ${verdict}`);
  }
  setText(getElement("unit-title"), title);
  setText(getElement("account"), account);
  setText(getElement("verdict-text"), verdict);
  getElement("triggers").hidden = pruned;
  const force = frame.forced?.find((other) => formatUnitName(other.unit) === formatUnitName(unit));
  for (const on of [true, false]) {
    const button = getInput(on ? "force-on" : "force-off");
    button.disabled = pruned;
    button.ariaPressed = String(force?.on === on);
    button.onclick = async () => {
      await lab.engines[runIndex].request("force", { unit, on });
      // Forcing changes the samples, which are off screen on a phone.
      queryAll(`[data-run="${runIndex}"] .short, #samples`).find((panel) => panel.checkVisibility())?.scrollIntoView({ block: "nearest" });
    };
  }
}
