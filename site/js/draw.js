// Shows the network an example of the visitor's own: a drawing or a sentence.
import { getElement, getInput, coalesceCalls, setText } from "./dom.js";
import { Pad } from "./pad.js";

/** @import {Lab} from "./lab.js" */

const hintsByLook = {
  pictures: "Draw large and centred, and see which units light up. Then erase a part, and the network fills it in.",
  words: "Type a sentence, and see which topics it switches on.",
  columns: "Drawing needs pictures, and typing needs text. These data are columns.",
};

/** @param {Lab} lab */
export function mountDraw(lab) {
  const canvas = /** @type {HTMLCanvasElement} */ (getElement("pad"));
  /** The last probe sent. Each request costs a frame. */
  let sentJSON = "";
  const sendProbe = coalesceCalls(async () => {
    const look = lab.mode === "draw" && lab.getFrame()?.look;
    const probe = JSON.stringify({ ink: look === "pictures" ? pad.ink : [], text: look === "words" ? getInput("sentence").value : "" });
    if (probe === sentJSON) return;
    sentJSON = probe;
    await lab.engines[0].requestJSON("probe", probe);
  });
  const pad = new Pad(canvas, () => sendProbe(null));

  /** @param {boolean} erasing */
  function selectTool(erasing) {
    pad.isErasing = erasing;
    getElement("pen").ariaPressed = String(!erasing);
    getElement("eraser").ariaPressed = String(erasing);
  }
  getElement("pen").onclick = () => selectTool(false);
  getElement("eraser").onclick = () => selectTool(true);
  getElement("clear").onclick = () => {
    pad.clear(canvas.width, canvas.height);
    selectTool(false);
    sendProbe(null);
  };
  getElement("sentence").oninput = () => sendProbe(null);

  lab.on("start", () => (sentJSON = ""));
  lab.on("state", () => {
    const frame = lab.getFrame();
    if (!frame || lab.status === "error") return;
    if (frame.look === "pictures" && (frame.width !== canvas.width || frame.height !== canvas.height)) pad.clear(frame.width, frame.height);
    pad.paint();
    for (const id of ["pad-tools", "pad-figures"]) getElement(id).hidden = frame.look !== "pictures";
    getElement("sentence-field").hidden = frame.look !== "words";
    setText(getElement("draw-title"), frame.look === "words" ? "Type a sentence" : "Draw");
    sendProbe(null);
  });
  lab.on("frame", () => {
    const frame = lab.getFrame();
    // The note changes with every frame of a running lab, which is too often to be read out.
    getElement("draw-note").ariaLive = lab.status === "running" ? "off" : "polite";
    if (frame) setText(getElement("draw-note"), frame.pass?.note || hintsByLook[frame.look]);
  });
}
