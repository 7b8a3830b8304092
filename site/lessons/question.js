// The input of one question, with its preview, its feedback and any earlier versions of the answer.
import { createElement, queryAll, setText } from "../js/dom.js";
import { hasMaths, typesetText } from "./content.js";
import { createButton } from "./widgets.js";

/** @import {Question} from "./course.js" */
/** @import {Notebook} from "./notebook.js" */
/** @import {Session} from "./panel.js" */

/**
 * @typedef {object} Input
 * @property {HTMLElement} element
 * @property {() => string} getText
 * @property {(text: string, selected: number[]) => void} show
 */

/** Selects the readings of the run on screen in a question's own text. */
export const liveReadingSelector = "[data-show]:not([data-from], [data-experiment] *, details *)";

/** @param {Question} question @returns {Input} */
function createTextInput({ kind }) {
  const element = kind === "number"
    ? createElement("input", { placeholder: "A number", autocomplete: "off", className: "number" })
    : createElement("textarea", { rows: 2, placeholder: "Your answer. Maths goes between dollar signs: $x^2$" });
  /** @param {string} text */
  function show(text) {
    // An assignment would move the caret.
    if (element.value !== text) element.value = text;
  }
  return { element, getText: () => element.value, show };
}

/** @param {Question} question @param {HTMLElement} element the compiler's list of choices @returns {Input} */
function createChoiceInput({ id, kind, choices = [] }, element) {
  const boxes = choices.map(() => createElement("input", { type: kind === "choice" ? "radio" : "checkbox", name: `choice-${id}` }));
  element.replaceChildren(...queryAll(":scope > *", element).map((choice, index) => createElement("label", {}, boxes[index], choice)));
  element.role = kind === "choice" ? "radiogroup" : "group";
  return {
    element,
    getText: () => choices.filter((_, index) => boxes[index].checked).join("\n"),
    show: (_, selected) => boxes.forEach((box, index) => (box.checked = selected.includes(index))),
  };
}

/** Returns a stored text that is in no input, with a button that deletes it. @param {Notebook} notebook @param {string} key @param {string} caption */
export function createLeftover(notebook, key, caption) {
  return createElement("div", { className: "leftover" },
    createElement("p", { className: "note" }, caption),
    createElement("p", { className: "typed" }, notebook.work.answers[key].text),
    createElement("details", {}, createElement("summary", {}, "Delete…"), createButton("Delete this text", () => notebook.deleteEntry("answers", key))));
}

/** Adds the feedback to a numeric or practice question. @param {HTMLElement} section @param {Question} question @param {Input} input @param {Session} session */
function mountFeedback(section, question, input, { lab, course, experiments }) {
  const feedback = createElement("p", { className: "feedback", role: "status" });
  const explanations = question.practice ? /** @type {HTMLDetailsElement[]} */ (queryAll("[data-answer]", section)) : [];
  const isCheckable = question.practice && (question.key !== undefined || explanations.length > 0);
  async function check() {
    const results = Object.fromEntries(Object.entries(course.experiments).map(([name, { title }]) => [name, { title, runs: experiments.getResult(name) }]));
    const { body } = await lab.query("checkAnswer", { question, text: input.getText(), results });
    feedback.dataset.status = body.status;
    setText(feedback, body.message);
    if (!body.showsExplanation) return;
    for (const explanation of explanations) Object.assign(explanation, { hidden: false, open: true });
  }
  for (const explanation of explanations) explanation.hidden = true;
  input.element.addEventListener("input", () => setText(feedback, ""));
  if (question.kind === "number" || (isCheckable && question.kind === "choice")) input.element.addEventListener("change", check);
  return createElement("div", { className: "row" }, ...(isCheckable && question.kind !== "choice" ? [createButton("Check", check)] : []), feedback);
}

/** @param {HTMLElement} section @param {Question} question @param {Session} session */
export function mountQuestion(section, question, session) {
  const { lab, notebook } = session;
  const [choiceList] = queryAll(":scope > .choices", section);
  const input = choiceList ? createChoiceInput(question, choiceList) : createTextInput(question);
  const prompt = createElement("div", { id: `question-${question.id}`, className: "prompt" }, ...queryAll(":scope > :not(details, .choices)", section));
  const { points } = section.dataset;
  if (question.practice || points) prompt.prepend(createElement("span", { className: "badge" }, question.practice ? "Practice" : `${points} pt`));
  input.element.setAttribute("aria-labelledby", prompt.id);
  const preview = createElement("p", { className: "typed preview", hidden: true });
  const earlier = createElement("div", {});
  section.prepend(prompt, input.element, preview, mountFeedback(section, question, input, session), earlier);

  function showPreview() {
    preview.hidden = question.kind !== "text" || !hasMaths(input.getText());
    preview.replaceChildren(...(preview.hidden ? [] : typesetText(input.getText())));
  }
  function showStored() {
    input.show(notebook.getAnswer(question.id)?.text ?? "", notebook.assignment.selected[question.id] ?? []);
    earlier.replaceChildren(...(notebook.assignment.earlier[question.id] ?? []).map((key) => createLeftover(notebook, key, "An earlier version of this answer:")));
    showPreview();
  }
  input.element.addEventListener("input", async () => {
    showPreview();
    const liveReadings = queryAll(liveReadingSelector, prompt).map((output) => output.textContent ?? "");
    await notebook.setAnswer(question, { text: input.getText(), seed: lab.state?.ownSeed ?? "", liveReadings });
    // Only a reload updates assignment.selected.
    if (choiceList) await notebook.reload();
  });
  notebook.addEventListener("change", showStored);
  showStored();
}
