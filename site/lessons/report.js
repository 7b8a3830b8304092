// Writes a student's work as one HTML file that needs nothing else. app/grade reads its data, and checks the visible text against that.
import { createElement, queryAll } from "../js/dom.js";
import { buildURL } from "../js/lab.js";
import { createStaticArticle, showReadings } from "./article.js";
import { typesetText } from "./content.js";
import { liveReadingSelector } from "./question.js";
import { omitFigures } from "./storage.js";

/** @import {Pin, Snapshot, Work} from "./course.js" */
/** @import {Session} from "./panel.js" */

const head = `<meta charset="utf-8"><meta name="generator" content="FABIA Lab report"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<style>
:root { color-scheme: only light; background: #fff; }
body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem; font: 11pt/1.45 system-ui, sans-serif; color: #111; overflow-wrap: break-word; }
h1 { margin-bottom: 0; font-size: 1.6em; }
h2 { margin-top: 1.8em; border-bottom: 1px solid #bbb; font-size: 1.25em; }
h3 { margin-bottom: 0.3em; font-size: 1em; }
h2, h3, .prompt { break-after: avoid; }
img, tr { break-inside: avoid; }
table { margin: 0.8em 0; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.15em 0.8em 0.15em 0; border-bottom: 1px solid #ddd; }
th:not([align]) { text-align: left; }
pre { white-space: pre-wrap; }
.wide, .display { display: block; overflow: auto hidden; }
.runs { width: 100%; font-size: 0.85em; }
.runs :is(th, td):not(:first-child) { white-space: nowrap; }
.runs td:first-child { min-width: 9rem; }
.choices > * { display: list-item; margin-left: 1.5em; list-style: circle; }
.choices p { margin: 0; }
.typed { margin: 0.4em 0 1.2em; padding: 0.3em 0.8em; border-left: 3px solid #0b5fb0; white-space: pre-wrap; }
.figures { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0.8em; align-items: start; }
.figures > :first-child { grid-column: span 2; justify-self: center; max-height: 11cm; }
img { max-width: 100%; }
.note { font-size: 0.85em; color: #555; }
</style>`;

/** The headings of a table of runs, by reading. */
const columns = { layers: "Units", step: "Step", examples: "Examples", trainBound: "Training fit", testBound: "Test fit", evidence: "Evidence" };

/** Links each reading under root to its entry in the report's data. @param {HTMLElement} root @param {Work} work @param {(output: HTMLElement) => string} getKey */
function linkReadings(root, work, getKey) {
  showReadings(root, (output) => (work.results[getKey(output)] ?? work.pins[getKey(output)])?.runs);
  for (const output of queryAll("[data-show]", root)) if (output.textContent !== "–") output.dataset.runKey = getKey(output);
}

/** The directory of a file: URL is private, so that link is to the same file beside the report. @param {string} address */
function createReplayLink(address) {
  const url = new URL(buildURL(address));
  const href = url.protocol === "file:" ? `./${url.pathname.split("/").at(-1)}${url.search}${url.hash}` : url.href;
  return createElement("a", { href, className: "replay" }, "Replay");
}

/** @param {string} key @param {Snapshot & {seed?: number}} snapshot @param {Work} work */
function createRunRows(key, { title, runs, address, seed }, work) {
  return runs.map((_, run) => {
    const cells = Object.keys(columns).map((name) => {
      const output = createElement("output", {});
      Object.assign(output.dataset, { show: name, rival: run });
      return createElement("td", { align: "right" }, output);
    });
    const label = run > 0 ? ["Its rival"] : [seed === undefined ? title : `${title}, seed ${seed}`, ". ", createReplayLink(address)];
    const row = createElement("tr", {}, createElement("td", {}, ...label), ...cells);
    linkReadings(row, work, () => key);
    return row;
  });
}

/** @param {[string, Snapshot][]} entries @param {Work} work */
function createRunTable(entries, work) {
  const headings = Object.values(columns).map((text) => createElement("th", { align: "right" }, text));
  const table = createElement("table", { className: "runs" },
    createElement("thead", {}, createElement("tr", {}, createElement("th", {}, "Run"), ...headings)),
    createElement("tbody", {}, ...entries.flatMap(([key, snapshot]) => createRunRows(key, snapshot, work))));
  return createElement("div", { className: "wide" }, table);
}

/** Returns the results and pins of the lessons whose titles pass a test. @param {Work} work @param {(lesson: string) => boolean} isSelected */
function createRunSections(work, isSelected) {
  /** @template {Snapshot} T @param {Record<string, T>} snapshots */
  const selectEntries = (snapshots) => Object.entries(snapshots).filter(([, { lesson }]) => isSelected(lesson)).sort(([, a], [, b]) => a.time - b.time);
  const results = selectEntries(work.results);
  const pins = selectEntries(work.pins).flatMap(([key, pin]) => [
    createElement("h3", {}, `Figures: ${pin.title}`),
    createRunTable([[key, pin]], work),
    createElement("div", { className: "figures" }, ...(pin.figures ?? []).map(({ title, source }) => createElement("img", { src: source, alt: title }))),
  ]);
  return results.length > 0 ? [createElement("h3", {}, "Experiments run to their end"), createRunTable(results, work), ...pins] : pins;
}

/** @param {string} key @param {Work} work */
function createAnswer(key, work) {
  const text = work.answers[key]?.text ?? "";
  if (!text.trim()) return createElement("p", { className: "note" }, "Not answered.");
  const paragraph = createElement("p", { className: "typed" }, ...typesetText(text));
  if (paragraph.childElementCount === 0) paragraph.dataset.answerKey = key;
  return paragraph;
}

/** Returns a lesson's part of the report, which is empty if the student has not worked on it. @param {Session} session @param {Work} work @param {number} index */
function createChapter({ course, notebook, experiments }, work, index) {
  const lesson = course.lessons[index];
  const article = createStaticArticle(lesson);
  const getAnswerKey = (/** @type {HTMLElement} */ section) => notebook.assignment.current[section.dataset.question ?? ""];
  const runSections = createRunSections(work, (title) => course.lessons.find((other) => other.title === title) === lesson);
  if (runSections.length === 0 && !queryAll("[data-question]", article).some((section) => work.answers[getAnswerKey(section)]?.text.trim())) return [];

  for (const omitted of queryAll("details, [data-question] [data-experiment]", article)) omitted.remove();
  for (const inert of queryAll('button, a[href^="#"]', article)) inert.replaceWith(...inert.childNodes);
  linkReadings(article, work, ({ dataset }) => (dataset.from ? experiments.getResultKey(dataset.from) : ""));
  const parts = queryAll("[data-question], .wide:has([data-from]):not([data-question] *)", article).flatMap((part) => {
    if (!part.dataset.question) return part;
    const key = getAnswerKey(part);
    queryAll(liveReadingSelector, part).forEach((output, position) => (output.textContent = work.answers[key]?.liveReadings?.[position] ?? "–"));
    part.className = "prompt";
    return [part, createAnswer(key, work)];
  });
  const [heading] = queryAll("h2", article);
  heading.prepend(`Lesson ${index + 1}: `);
  return [heading, ...parts, ...runSections];
}

/** Returns the answers and runs that belong to no question or lesson of this file. @param {Session} session @param {Work} work */
function createAppendix({ course, notebook }, work) {
  const parts = [
    ...notebook.assignment.unmatched.flatMap((key) => [createElement("p", { className: "prompt" }, work.answers[key].wording), createAnswer(key, work)]),
    ...createRunSections(work, (title) => !course.lessons.some((lesson) => lesson.title === title)),
  ];
  return parts.length > 0 ? [createElement("h2", {}, "From other versions of the lessons"), ...parts] : [];
}

/** Returns the report's HTML. @param {Session} session @param {{key: string, pin: Pin} | undefined} onScreen */
export async function writeReport(session, onScreen) {
  const work = await session.notebook.exportWork();
  // Earlier versions of answers are not handed in.
  for (const key of Object.values(session.notebook.assignment.earlier).flat()) delete work.answers[key];
  work.pins = await session.notebook.attachFigures();
  if (onScreen) work.pins[onScreen.key] ??= { ...onScreen.pin, title: `${onScreen.pin.title} (on screen when saved)` };
  const title = `${work.student}: ${work.lab.title}`;
  const main = createElement("main", {},
    createElement("h1", {}, title),
    createElement("p", { className: "note" }, `FABIA Lab report, ${new Date().toLocaleString()}. Fits (ELBO) and the evidence are in nats an example; higher is better.`),
    ...session.course.lessons.flatMap((_, index) => createChapter(session, work, index)),
    ...createAppendix(session, work));
  // With "<" escaped, no text can end the script element.
  const data = JSON.stringify({ ...work, pins: omitFigures(work.pins) }).replaceAll("<", "\\u003c");
  // eslint-disable-next-line no-restricted-properties -- serialising escapes all text
  const [titleHTML, mainHTML] = [createElement("title", {}, title), main].map((element) => element.outerHTML);
  return `<!doctype html><html lang="en">${head}${titleHTML}${mainHTML}\n<script type="application/json" id="fabia-work">${data}</script></html>`;
}
