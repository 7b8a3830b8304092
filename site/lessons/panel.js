// The panel of lessons.
import { createElement, getElement, queryAll, setText } from "../js/dom.js";
import { createArticle, showReadings } from "./article.js";
import { typesetHTML } from "./content.js";
import { getLiveReadings } from "./experiments.js";
import { showTerm } from "./glossary.js";
import { captureRun } from "./pins.js";
import { createLeftover } from "./question.js";
import { createButton, createStatus } from "./widgets.js";
import { askForName, createOffer, showReportDialog } from "./work.js";

/** @import {API} from "../js/api.js" */
/** @import {Lab} from "../js/lab.js" */
/** @import {Course} from "./course.js" */
/** @import {Experiments} from "./experiments.js" */
/** @import {Notebook} from "./notebook.js" */

/** One course with a student's work on it. @typedef {{lab: Lab, api: API, course: Course, notebook: Notebook, experiments: Experiments}} Session */

/** Pixels left above an experiment that is scrolled to. */
const scrollMargin = 8;

/** @param {HTMLElement} element */
const findExperiment = (element) => /** @type {HTMLElement | null} */ (element.closest("[data-experiment]"));
/** @param {HTMLElement} section */
const getName = (section) => section.dataset.experiment ?? "";
/** Whether the panel lies above the lab, as on a phone. */
const isAboveLab = () => getComputedStyle(getElement("workspace")).flexDirection === "column";

export class Panel {
  /** The lesson that is shown, counted from 1. */
  lessonNumber = 1;
  #aside = getElement("lessons");
  /** The lessons that have been shown, by number. @type {Map<number, HTMLElement>} */
  #articles = new Map();
  /** The experiment whose notes are open. @type {HTMLElement | undefined} */
  #expanded;
  /** The number of experiments that are starting. The lab's readings may belong to the previous run until it is 0. */
  #startingCount = 0;
  /** A panel of the lab to scroll to as soon as it is visible. @type {HTMLElement | undefined} */
  #scrollTarget;

  #list = createElement("select", { className: "small", ariaLabel: "Lesson", onchange: () => this.#requestLesson(this.#list.selectedIndex + 1) });
  #previous = createButton("‹", () => this.openLesson(this.lessonNumber - 1), { ariaLabel: "Previous lesson" });
  #next = createButton("›", () => this.openLesson(this.lessonNumber + 1), { ariaLabel: "Next lesson" });
  #footerNext = createButton("Next lesson", () => this.openLesson(this.lessonNumber + 1), { className: "small next" });
  #page = createElement("div", { className: "page", onclick: (event) => this.#handleClick(/** @type {HTMLElement} */ (event.target).closest("button")) });
  #changedNote = createElement("p", { className: "note changed" }, "The lab's settings have changed. Press the experiment to run it as written.");
  #reseed = createButton("Again, with another seed", () => this.#startWithNextSeed());
  #storageWarning = createElement("p", { className: "error", role: "alert" },
    "This browser does not let the page store your work here. Answers and pinned runs will be lost on a reload, so press Report and save them before you leave.");
  #offers = createElement("div", { className: "offers" });
  #unmatched = createElement("section", { id: "unmatched", className: "prose" });
  status = createStatus();

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    const { course, notebook } = session;
    this.#list.append(...course.lessons.map(({ titleHTML }, index) => {
      const title = createElement("span", {}, ...typesetHTML(titleHTML).nodes);
      return createElement("option", {}, `${index + 1}. ${title.textContent}`);
    }));
    this.#aside.replaceChildren(
      createElement("div", { className: "row navigation" }, this.#previous, this.#list, this.#next),
      this.#storageWarning, this.#offers, this.#page, this.#unmatched, this.#footerNext,
      createElement("div", { className: "row tools" },
        createButton("Pin this run", () => this.#pinRun()), createButton("Report", () => showReportDialog(this)),
        createButton("Glossary", () => showTerm(course.glossary)), this.status));
    notebook.addEventListener("change", () => this.#showNotebook());
    this.#showNotebook();
  }

  #showNotebook() {
    const { notebook } = this.session;
    this.#storageWarning.hidden = notebook.isPersistent;
    const openOffers = Object.keys(notebook.offers).filter((id) => !notebook.work.handled[id]);
    this.#offers.replaceChildren(...openOffers.map((id) => createOffer(notebook, id, this.status)));
    const { unmatched } = notebook.assignment;
    this.#unmatched.hidden = unmatched.length === 0;
    this.#unmatched.replaceChildren(
      createElement("h3", {}, "Your text that matches no question"),
      ...unmatched.map((key) => createLeftover(notebook, key, notebook.work.answers[key].wording || "The question's wording was not stored.")));
  }

  /** @param {number} number */
  #getArticle(number) {
    const lesson = this.session.course.lessons[number - 1];
    const article = this.#articles.get(number) ?? (lesson
      ? createArticle(lesson, this.session)
      : createElement("article", {}, createElement("h2", { tabIndex: -1 }, `There is no lesson ${number}`), createElement("p", {}, "Choose one from the list.")));
    this.#articles.set(number, article);
    return article;
  }

  /** @param {number} lesson */
  #requestLesson(lesson) {
    return this.session.lab.dispatch({ kind: "lesson", lesson });
  }

  /** @param {number} [number] */
  async openLesson(number = this.lessonNumber) {
    await this.#requestLesson(number);
    this.update(number);
    this.#aside.scrollIntoView({ block: "nearest" });
    queryAll("h2", this.#page)[0].focus({ preventScroll: true });
  }

  /** The name of the expanded experiment, if the lab holds it. */
  get #runningName() {
    const name = this.#expanded && getName(this.#expanded);
    return name && this.session.experiments.isInLab(name) ? name : undefined;
  }

  get #lessonTitle() {
    const { lessons } = this.session.course;
    return (lessons[this.lessonNumber - 1] ?? lessons[0])?.title ?? "";
  }

  captureRun() {
    const name = this.#runningName;
    return captureRun(this.session, { title: name ? this.session.course.experiments[name].title : "A run with my own settings", lesson: this.#lessonTitle });
  }

  async #pinRun() {
    const { notebook } = this.session;
    const captured = await this.captureRun();
    if (!captured) throw new Error("There is no run to pin yet");
    await notebook.add({ pins: { [captured.key]: captured.pin } });
    setText(this.status, `${Object.keys(notebook.work.pins).length} pinned`);
  }

  /** @param {HTMLElement | null} button */
  async #handleClick(button) {
    if (!button || button === this.#reseed) return;
    const { lab, api, experiments } = this.session;
    const { set, act } = button.dataset;
    const section = findExperiment(button);
    // An experiment's buttons apply to its run, and a finished run has no further step.
    const needsStart = section && (!experiments.isInLab(getName(section)) || (act === "step" && lab.status === "done"));
    if (section && (needsStart || button.parentElement === section)) await this.#startExperiment(section);
    if (set !== undefined) {
      const values = new URLSearchParams(set);
      await api.set(Object.fromEntries(values));
      this.#scrollToPanel(values.get("draw") === "1" ? "draw" : values.has("inspect") ? "inspector" : "");
    } else if (act && !(needsStart && act === "step")) {
      await api[/** @type {"step" | "play" | "pause"} */ (act)]();
    }
  }

  /** @param {HTMLElement} section */
  async #startExperiment(section) {
    const { lab, course, experiments, notebook } = this.session;
    this.#expanded = section;
    this.#startingCount++;
    this.#page.ariaBusy = "true";
    try {
      await experiments.start(getName(section), this.lessonNumber);
    } finally {
      this.#startingCount--;
      if (this.#startingCount === 0) this.#page.ariaBusy = null;
    }
    if (lab.state?.needsStudent) askForName(notebook);
    this.#scrollToPanel(course.experiments[getName(section)].watch);
    // Unlike scrollIntoView, this scrolls only the panel.
    const notes = section.getBoundingClientRect();
    const panel = this.#aside.getBoundingClientRect();
    if (isAboveLab() || notes.top < panel.top || notes.bottom > panel.bottom) this.#aside.scrollTop += notes.top - panel.top - scrollMargin;
  }

  async #startWithNextSeed() {
    const { lab } = this.session;
    const section = this.#expanded;
    // As a choice, unlike a script's set, this is refused if the seed is locked.
    await lab.chooseOption("seed", String((lab.state?.seed ?? 0) + 1));
    if (section) await this.#startExperiment(section);
  }

  /** @param {string} name a panel of the lab, or "" for the top of the stage */
  #scrollToPanel(name) {
    this.#scrollTarget = queryAll(name ? `#stage [data-panel=${name}]` : "#stage")[0];
    this.update(this.lessonNumber);
  }

  /** @param {number} number */
  update(number) {
    const { lab, experiments } = this.session;
    const article = this.#getArticle(number);
    if (!article.isConnected) this.#showArticle(article, number);
    const live = this.#startingCount > 0 ? undefined : getLiveReadings(lab);
    this.#showNotes(queryAll("[data-experiment]", article), live !== undefined);
    if (live?.isFinished) experiments.recordResult(live.runs, this.#lessonTitle, this.#runningName);
    showReadings(article, (output) => {
      if (output.dataset.from) return experiments.getResult(output.dataset.from);
      const section = findExperiment(output);
      return live?.isComparable && (!section || experiments.isInLab(getName(section))) ? live.runs : undefined;
    });
    if (this.#scrollTarget?.offsetParent) {
      if (getElement("stage").classList.contains("stacked")) this.#scrollTarget.scrollIntoView({ block: isAboveLab() ? "start" : "nearest" });
      this.#scrollTarget = undefined;
    }
  }

  /** @param {HTMLElement} article @param {number} number */
  #showArticle(article, number) {
    const lessonCount = this.session.course.lessons.length;
    this.lessonNumber = number;
    this.#page.replaceChildren(article);
    this.#list.selectedIndex = number - 1;
    this.#previous.disabled = number === 1 || number > lessonCount;
    this.#next.disabled = number >= lessonCount;
    this.#footerNext.hidden = number >= lessonCount;
    this.#aside.scrollTop = 0;
    setText(this.status, "");
  }

  /** Expands the experiment that the lab holds, which a URL may have started. @param {HTMLElement[]} sections @param {boolean} isLoaded */
  #showNotes(sections, isLoaded) {
    const { lab, course, experiments } = this.session;
    const current = sections.find((section) => section === this.#expanded);
    // A slow step is a moment in a run, which the run key does not identify.
    const isRecognized = (/** @type {HTMLElement} */ section) => course.experiments[getName(section)].slow === null && experiments.isInLab(getName(section));
    const recognized = isLoaded && !(current && this.#runningName) ? sections.find(isRecognized) : undefined;
    this.#expanded = recognized ?? current;
    for (const section of sections) {
      const [button, notes] = queryAll(":scope > *", section);
      notes.hidden = section !== this.#expanded;
      button.ariaExpanded = String(!notes.hidden);
      if (notes.hidden) continue;
      if (this.#changedNote.parentElement !== notes) notes.append(this.#changedNote, this.#reseed);
      const isSeedFixed = new URLSearchParams(course.experiments[getName(section)].query).has("seed") || lab.getParameter("seed") === "student";
      this.#reseed.hidden = isSeedFixed || lab.state?.restrictions.seed !== undefined;
    }
    this.#changedNote.hidden = !isLoaded || this.#runningName !== undefined;
    this.#aside.classList.toggle("experimenting", Boolean(this.#expanded));
  }
}
