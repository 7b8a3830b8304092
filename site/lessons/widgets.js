// The controls that the lessons' modules share. Their dialogs exist only while they are open.
import { createElement } from "../js/dom.js";

/** @param {string} label @param {() => unknown} onclick @param {Partial<HTMLButtonElement>} [properties] */
export const createButton = (label, onclick, properties) => createElement("button", { className: "small", onclick, ...properties }, label);

export const createStatus = () => createElement("p", { className: "note", role: "status" });

/** @param {string} id @param {string} title @param {...Node} content */
export function showDialog(id, title, ...content) {
  const dialog = createElement("dialog", { id, ariaLabel: title });
  dialog.append(createElement("div", { className: "head" }, createElement("h2", {}, title), createButton("Close", () => dialog.close())), ...content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
