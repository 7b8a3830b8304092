// One lesson as elements, with its folded answers, questions and readings.
import { createElement, queryAll, setText } from "../js/dom.js";
import { typesetHTML } from "./content.js";
import { mountQuestion } from "./question.js";

/** @import {Lesson, Readings} from "./course.js" */
/** @import {Session} from "./panel.js" */

/** Makes an equation a tab stop while it is wider than the panel, so that the keyboard can scroll it. */
const overflowObserver = new ResizeObserver((entries) => {
  for (const { target } of entries) target.setAttribute("tabindex", target.scrollWidth > target.clientWidth ? "0" : "-1");
});

/** Returns a lesson without inputs. @param {Lesson} lesson */
export function createStaticArticle({ titleHTML, html, answers }) {
  const article = createElement("article", { className: "prose" }, createElement("h2", { tabIndex: -1 }, ...typesetHTML(titleHTML).nodes), ...typesetHTML(html).nodes);
  for (const details of queryAll("[data-answer]", article)) {
    const answerHTML = answers?.[Number(details.dataset.answer)]?.html;
    if (answerHTML) details.append(...typesetHTML(answerHTML).nodes);
    else details.remove();
  }
  // The keyboard must be able to scroll a table that is wider than the panel.
  for (const table of queryAll("table", article)) {
    const scroller = createElement("div", { className: "wide", tabIndex: 0 });
    table.replaceWith(scroller);
    scroller.append(table);
  }
  return article;
}

/** @param {Lesson} lesson @param {Session} session */
export function createArticle(lesson, session) {
  const article = createStaticArticle(lesson);
  for (const equation of queryAll(".display", article)) overflowObserver.observe(equation);
  for (const section of queryAll("[data-question]", article)) {
    const question = session.course.questions.find(({ id }) => id === section.dataset.question);
    if (question) mountQuestion(section, question, session);
  }
  return article;
}

/** Fills in the readings under root, with a dash where there is none. @param {HTMLElement} root @param {(output: HTMLElement) => Readings[] | undefined} getRuns */
export function showReadings(root, getRuns) {
  for (const output of queryAll("[data-show]", root)) {
    setText(output, getRuns(output)?.[Number(output.dataset.rival ?? 0)]?.[output.dataset.show ?? ""] ?? "–");
  }
}
