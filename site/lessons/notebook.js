// A student's work on one lab, in memory and in the browser's storage. The Go package app/notebook decides what belongs where.
import { delMany, get, set, update } from "idb-keyval";
import { files } from "../js/download.js";
import { deleteFormat1, omitFigures, readFormat1, readNotebooks, store } from "./storage.js";

/** @import {Lab} from "../js/lab.js" */
/** @import {Bytes} from "../js/types.js" */
/** @import {Answer, Assignment, Course, Figure, Pin, Question, StoredWork, Work} from "./course.js" */

/** Returns a key that is unique across tabs and computers. crypto.randomUUID would need a secure context. */
const createKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Fires "change" when work or assignment has changed other than by setAnswer. */
export class Notebook extends EventTarget {
  /** @type {Assignment} */
  assignment = { current: {}, selected: {}, earlier: {}, unmatched: [] };
  /** False once a read or write of the storage has failed. */
  isPersistent = true;
  #lab;
  #questions;
  #id;
  #channel;
  /** Counts local writes, so that a reload of the work can tell that it is outdated. */
  #revision = 0;
  /** The figures that this tab has seen, by pin key. @type {Map<string, Figure[]>} */
  #figures = new Map();

  /** @param {Lab} lab @param {Course} course @param {{id: string, initial: Work, offers: Record<string, Work>}} opening */
  constructor(lab, course, { id, initial, offers }) {
    super();
    this.#lab = lab;
    this.#questions = course.questions;
    this.#id = id;
    /** Other work in this browser that may be this lab's, by notebook ID. */
    this.offers = offers;
    /** @type {StoredWork} */
    this.work = { ...initial, addresses: {}, handled: {} };
    this.#channel = new BroadcastChannel(`fabia work ${id}`);
    this.#channel.onmessage = () => this.reload();
    // A frozen tab, or one without an origin, misses broadcasts.
    addEventListener("focus", () => this.reload());
  }

  /** @param {Lab} lab @param {Course} course @param {string} address identifies where the lessons came from */
  static async open(lab, course, address) {
    const [notebooks, format1] = await Promise.all([readNotebooks(), readFormat1()]).catch(() => []);
    const identity = { ...course.lab, dataHash: files.pack?.hash ?? "" };
    const { body: opening } = await lab.query("openNotebook", {
      lab: identity, lessonTitles: course.lessons.map(({ title }) => title), questions: course.questions,
      address, notebooks, format1: { ...format1, pins: omitFigures(format1?.pins ?? {}) },
    });
    const notebook = new Notebook(lab, course, opening);
    await notebook.write((work) => {
      work.lab = identity;
      work.addresses[address] = true;
    });
    await notebook.reload();
    return notebook;
  }

  /** Returns undefined if the storage fails. @template T @param {() => Promise<T>} operation */
  async #tryStorage(operation) {
    try {
      return await operation();
    } catch {
      this.isPersistent = false;
      this.dispatchEvent(new Event("change"));
      return undefined;
    }
  }

  /** Applies mutate to the work in memory and, in one transaction, to the stored work. @param {(work: StoredWork) => void} mutate */
  async write(mutate) {
    this.#revision++;
    mutate(this.work);
    await this.#tryStorage(() => update(`work ${this.#id}`, (stored) => {
      if (!stored) return this.work;
      mutate(stored);
      return stored;
    }, store));
    this.#channel.postMessage(null);
  }

  /** Takes up other tabs' writes, and matches the answers to the questions. */
  async reload() {
    const revision = this.#revision;
    const stored = this.isPersistent ? await this.#tryStorage(() => get(`work ${this.#id}`, store)) : undefined;
    const work = stored ?? this.work;
    const { body: assignment } = await this.#lab.query("assignAnswers", { questions: this.#questions, answers: work.answers });
    if (revision !== this.#revision) {
      await this.reload();
      return;
    }
    this.work = work;
    this.assignment = assignment;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} questionID @returns {Answer | undefined} */
  getAnswer(questionID) {
    return this.work.answers[this.assignment.current[questionID]];
  }

  /** @param {Question} question @param {Pick<Answer, "text" | "seed" | "liveReadings">} input */
  async setAnswer({ id, wording, lesson }, input) {
    const previous = this.getAnswer(id);
    const key = previous ? this.assignment.current[id] : createKey();
    this.assignment.current[id] = key;
    const answer = { questionID: id, wording, lesson, time: Math.max(Date.now(), (previous?.time ?? 0) + 1), ...input };
    let hasConflict = false;
    await this.write(({ answers }) => {
      // Text that another tab stored, and that this one has not shown, is kept as an earlier version.
      if (answers[key] && answers[key] !== answer && answers[key].time !== previous?.time) {
        answers[createKey()] = { ...answers[key], time: Math.min(answers[key].time, answer.time - 1) };
        hasConflict = true;
      }
      answers[key] = answer;
    });
    if (hasConflict) await this.reload();
  }

  /** @param {"answers" | "pins"} section @param {string} key */
  async deleteEntry(section, key) {
    await this.write((work) => delete work[section][key]);
    await this.#deleteRelated([key]);
    await this.reload();
  }

  /** Deletes the entries' figures, and the originals of those that were migrated. @param {string[]} keys */
  #deleteRelated(keys) {
    return this.#tryStorage(() => Promise.all([delMany(keys.map((key) => `figures ${this.#id} ${key}`), store), deleteFormat1(keys)]));
  }

  /** Adds or replaces entries. @param {Partial<Work>} changes */
  async add({ student, answers, results, pins = {} }) {
    for (const [key, { figures }] of Object.entries(pins)) {
      if (!figures) continue;
      this.#figures.set(key, figures);
      await this.#tryStorage(() => set(`figures ${this.#id} ${key}`, figures, store));
    }
    await this.write((work) => {
      work.student = student || work.student;
      Object.assign(work.answers, answers);
      Object.assign(work.results, results);
      Object.assign(work.pins, omitFigures(pins));
    });
    await this.reload();
  }

  /** Returns pins with their figures. @param {Record<string, Pin>} pins @param {string} id the notebook that holds them */
  async attachFigures(pins = this.work.pins, id = this.#id) {
    const format1 = await this.#tryStorage(readFormat1);
    /** @type {Record<string, Pin>} */
    const complete = {};
    for (const [key, pin] of Object.entries(pins)) {
      const figures = this.#figures.get(key) ?? (await this.#tryStorage(() => get(`figures ${id} ${key}`, store))) ?? format1?.pins[key]?.figures;
      complete[key] = { ...pin, figures };
    }
    return complete;
  }

  /** Returns the work as it is saved in a file, without figures. @returns {Promise<Work>} */
  async exportWork() {
    await this.reload();
    const { format, lab, student, answers, results, pins } = this.work;
    return structuredClone({ format, lab, student, answers, results, pins });
  }

  /** Merges saved work or a report into this notebook, and returns a summary. @param {Bytes} file @returns {Promise<string>} */
  async load(file) {
    const { body } = await this.#lab.engines[0].request("mergeWork", { current: await this.exportWork(), questions: this.#questions }, file);
    await this.add(body.changes);
    return body.summary;
  }

  /** @param {string} id */
  async acceptOffer(id) {
    const offer = this.offers[id];
    const summary = await this.load(new TextEncoder().encode(JSON.stringify({ ...offer, pins: await this.attachFigures(offer.pins, id) })));
    await this.dismissOffer(id);
    return summary;
  }

  /** @param {string} id */
  async dismissOffer(id) {
    await this.write((work) => (work.handled[id] = true));
    await this.reload();
  }

  /** Empties this lab's notebook. The empty notebook stays, so that nothing is migrated into it again. */
  async erase() {
    const { answers, pins } = await this.exportWork();
    await this.write((work) => Object.assign(work, { student: "", answers: {}, results: {}, pins: {} }));
    await this.#deleteRelated([...Object.keys(answers), ...Object.keys(pins)]);
    await this.reload();
  }
}
