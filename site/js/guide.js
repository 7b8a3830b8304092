// Opens the lessons beside the stage, and the glossary from any term. Their text loads on first use.
// It also takes the dropped files that are about lessons: a teacher's Markdown, a student's saved work, and reports to mark.
import { typesetHTML } from "../lessons/content.js";
import { Experiments } from "../lessons/experiments.js";
import { showTerm } from "../lessons/glossary.js";
import { markReports } from "../lessons/marking.js";
import { Notebook } from "../lessons/notebook.js";
import { Panel } from "../lessons/panel.js";
import { askForName, loadWorkFile } from "../lessons/work.js";
import { getElement, setText } from "./dom.js";
import { fetchAsset, pagePath } from "./download.js";
import { runFileWorker } from "./files.js";
import { dismissNotice, showNotice } from "./notice.js";

/** @import {API} from "./api.js" */
/** @import {Named} from "./dropped.js" */
/** @import {Lab} from "./lab.js" */
/** @import {Course} from "../lessons/course.js" */

/** A report names itself within this many bytes of its start. */
const reportHeadSize = 300;

/** A file of lessons that was dropped on the page. @type {{course: Course, fileName: string} | undefined} */
let preview;
/** @type {Course | undefined} */
let packedCourse;
/** Set by mountGuide. @type {Guide} */
let guide;

export const isPreviewing = () => preview !== undefined;

export async function getActiveCourse() {
  if (preview) return preview.course;
  const bytes = await fetchAsset("lessons.json");
  packedCourse ??= /** @type {Course} */ (JSON.parse(new TextDecoder().decode(bytes)));
  return packedCourse;
}

/** Runs an action that needs the lessons, and offers to retry it if they cannot be loaded. @param {() => Promise<unknown>} action */
const runWithRetry = (action) => action().catch((error) => showNotice(error, { label: "Try again", act: () => runWithRetry(action) }));

/** Keeps the panel of the active course in step with the lab. */
class Guide {
  /** @type {Panel | undefined} */
  #panel;
  /** @type {{course: Course, panel: Promise<Panel>} | undefined} */
  #loading;
  /** The name that the engine was last given. */
  #student = "";
  #hasAskedName = false;

  /** @param {Lab} lab @param {API} api */
  constructor(lab, api) {
    this.lab = lab;
    this.api = api;
    lab.on("state", () => runWithRetry(() => this.#handleState()));
    lab.on("change", () => this.#update());
  }

  get lessonNumber() {
    return Number(this.lab.getParameter("lesson")) || 0;
  }

  async getPanel() {
    const course = await getActiveCourse();
    if (this.#loading?.course !== course) this.#loading = { course, panel: this.#createPanel(course) };
    try {
      return await this.#loading.panel;
    } catch (error) {
      this.#loading = undefined;
      throw error;
    }
  }

  /** @param {Course} course */
  async #createPanel(course) {
    const { lab, api } = this;
    const notebook = await Notebook.open(lab, course, `${pagePath}#${preview?.fileName ?? ""}`);
    const experiments = new Experiments(lab, course, notebook, isPreviewing());
    this.#panel = new Panel({ lab, api, course, notebook, experiments });
    notebook.addEventListener("change", () => this.#handleNotebook());
    await this.#handleNotebook();
    await experiments.updateRunKeys();
    return this.#panel;
  }

  async #handleNotebook() {
    this.#update();
    const name = this.#panel?.session.notebook.work.student ?? "";
    if (name === this.#student) return;
    this.#student = name;
    await this.lab.dispatch({ kind: "student", name });
  }

  async #handleState() {
    if (!this.lessonNumber && !this.lab.state?.needsStudent) return;
    const { experiments, notebook } = (await this.getPanel()).session;
    await experiments.updateRunKeys();
    this.#update();
    const needsStudent = this.lab.state?.needsStudent === true;
    if (needsStudent && !this.#hasAskedName) askForName(notebook);
    this.#hasAskedName = needsStudent;
  }

  #update() {
    const isOpen = this.#panel !== undefined && this.lessonNumber > 0;
    getElement("lessons").hidden = !isOpen;
    getElement("open-lessons")?.setAttribute("aria-expanded", String(isOpen));
    if (isOpen) this.#panel?.update(this.lessonNumber);
  }
}

/** Shows a teacher's file in place of the lab's lessons, or throws its errors. @param {File} file */
async function previewFile(file) {
  /** @type {Course} */
  const course = await runFileWorker(() => {}, async (worker) => {
    await worker.request("admit", [{ name: file.name, size: file.size }]);
    return (await worker.request("lessons", file.name, new Uint8Array(await file.arrayBuffer()))).body;
  });
  const errors = course.lessons.flatMap(({ titleHTML, html, answers }) => typesetHTML([titleHTML, html, ...(answers ?? []).map((answer) => answer.html)].join("")).errors);
  if (errors.length > 0) throw new Error(errors.map((error) => `${file.name}:${error}`).join("\n"));
  preview = { course, fileName: file.name };
  dismissNotice();
  const number = Math.max(1, guide.lessonNumber);
  await (await guide.getPanel()).openLesson(number <= course.lessons.length ? number : 1);
}

/** @param {Named} named */
const isReport = async ({ name, file }) => /\.html?$/i.test(name) && (await file.slice(0, reportHeadSize).text()).includes('content="FABIA Lab report"');

/** @param {Named[]} files @returns {Promise<Named[] | undefined>} */
async function takeLessonFiles(files) {
  // Several Markdown files, or those of a directory, are texts to train on. A README describes the data beside it.
  const markdown = files.filter(({ name }) => /^[^/]*\.(md|markdown)$/i.test(name) && !(files.length > 1 && /^readme\./i.test(name)));
  const lessons = markdown.length === 1 ? markdown[0] : undefined;
  const others = files.filter((file) => file !== lessons);
  if (lessons) await previewFile(lessons.file);
  if ((await Promise.all(others.map(isReport))).includes(true)) {
    markReports(guide.lab, await getActiveCourse(), others);
    return undefined;
  }
  // A browser may have renamed a second download to "NAME.fabia-work (1).json".
  if (others.length === 1 && /\.fabia-work.*\.json$/i.test(others[0].name)) {
    const panel = await guide.getPanel();
    await panel.openLesson();
    setText(panel.status, await loadWorkFile(panel.session.notebook, others[0].file));
    return undefined;
  }
  return lessons && others.length === 0 ? undefined : others;
}

/** Handles the lessons, saved work or reports among some files. Returns the others, or nothing if there is no more to do. @param {Named[]} files */
export const previewLessons = (files) => takeLessonFiles(files).catch((error) => void showNotice(error));

/** @param {Lab} lab @param {API} api */
export function mountGuide(lab, api) {
  guide = new Guide(lab, api);
  getElement("open-lessons").onclick = () =>
    runWithRetry(async () => (getElement("lessons").hidden ? (await guide.getPanel()).openLesson() : lab.dispatch({ kind: "lesson", lesson: 0 })));
  document.addEventListener("click", (event) => {
    const id = /** @type {Element} */ (event.target).closest('a[href^="#term-"]')?.getAttribute("href")?.slice("#term-".length);
    if (id === undefined) return;
    event.preventDefault();
    runWithRetry(async () => showTerm((await getActiveCourse()).glossary, id));
  });
}
