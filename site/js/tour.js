// The "Start here" tour: a card beside each of a few panels, while the run goes on. The cards are in index.html.
import { getElement, queryAll, setText } from "./dom.js";

/** @import {Lab} from "./lab.js" */

/** The gap between a card and its panel or the window's edge, in CSS pixels. */
const margin = 12;

/** @param {HTMLElement} card */
const findTarget = (card) => queryAll(card.dataset.target ?? "").find((element) => element.checkVisibility());

/** Puts the tour beside target where it fits, else below or above it, else at the bottom of the window. @param {HTMLElement} tour @param {HTMLElement} target */
function positionTour(tour, target) {
  const { left, right, top, bottom } = target.getBoundingClientRect();
  const maxX = document.documentElement.clientWidth - tour.offsetWidth - margin;
  const maxY = innerHeight - tour.offsetHeight - margin;
  const alignedX = Math.max(margin, Math.min(left, maxX));
  const alignedY = Math.max(margin, Math.min(top, maxY));
  const candidates = [
    { x: right + margin, y: alignedY },
    { x: left - margin - tour.offsetWidth, y: alignedY },
    { x: alignedX, y: bottom + margin },
    { x: alignedX, y: top - margin - tour.offsetHeight },
  ];
  const position = candidates.find(({ x, y }) => x >= margin && x <= maxX && y >= margin && y <= maxY) ?? { x: alignedX, y: maxY };
  Object.assign(tour.style, { left: `${position.x}px`, top: `${position.y}px` });
}

/** @param {Lab} lab */
export function mountTour(lab) {
  const tour = getElement("tour");
  const openButton = getElement("open-tour");
  const allCards = queryAll("[data-target]", tour);
  /** The cards whose panels were shown when the tour began. @type {HTMLElement[]} */
  let cards = [];
  /** The card on screen, or -1. */
  let cardIndex = -1;

  function updatePosition() {
    const card = cards[cardIndex];
    const target = card && findTarget(card);
    for (const element of queryAll(".tour-target")) element.classList.toggle("tour-target", element === target);
    if (!target) return;
    target.classList.add("tour-target");
    positionTour(tour, target);
  }

  /** An index outside the cards closes the tour. @param {number} index */
  function showCard(index) {
    const card = cards[index];
    cardIndex = card ? index : -1;
    for (const other of allCards) other.hidden = other !== card;
    tour.hidden = !card;
    openButton.ariaExpanded = String(Boolean(card));
    setText(getElement("tour-position"), `${index + 1} of ${cards.length}`);
    setText(getElement("tour-next"), index === cards.length - 1 ? "Done" : "Next");
    getElement("tour-back").hidden = index === 0;
    if (card) findTarget(card)?.scrollIntoView({ block: getElement("stage").matches(".stacked") ? "start" : "nearest" });
    updatePosition();
    (card ? getElement("tour-next") : openButton).focus({ preventScroll: Boolean(card) });
  }

  openButton.onclick = async () => {
    if (cardIndex >= 0) return showCard(-1);
    if (lab.mode !== "watch" && !lab.state?.restrictions.modes) await lab.dispatch({ kind: "enter", mode: "watch" });
    cards = allCards.filter(findTarget);
    showCard(0);
  };
  getElement("tour-next").onclick = () => showCard(cardIndex + 1);
  getElement("tour-back").onclick = () => showCard(cardIndex - 1);
  getElement("tour-close").onclick = () => showCard(-1);
  addEventListener("keydown", (event) => event.key === "Escape" && cardIndex >= 0 && !document.querySelector("dialog[open]") && showCard(-1));
  for (const type of ["resize", "scroll"]) addEventListener(type, updatePosition);
  lab.on("state", () => requestAnimationFrame(updatePosition));
}
