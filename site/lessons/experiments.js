// Relates the lessons' experiments to the run in the lab, by the run keys that the engine computes, and records their results.
import { files } from "../js/download.js";

/** @import {Lab} from "../js/lab.js" */
/** @import {Course, Readings} from "./course.js" */
/** @import {Notebook} from "./notebook.js" */

/** Identifies the program that trains. Every pack and site has the file program, which contains the engine. */
export const engineHash = files.files.hash;

/** Returns the readings of the lab's runs, unless it is between runs. @param {Lab} lab */
export function getLiveReadings(lab) {
  const { frames } = lab;
  if (lab.status === "loading" || frames.length === 0 || !frames.every((frame) => frame?.readings)) return undefined;
  const { comparison } = lab.queue;
  const isFinished = frames.every((frame) => frame?.status === "done" && !frame.seeking) && comparison?.complete !== false;
  // Until they finish, a race's runs are at different steps, and a sweep has not tried every size.
  const isComparable = isFinished || (frames.length === 1 && !comparison);
  return { runs: /** @type {Readings[]} */ (frames.map((frame) => frame?.readings)), isFinished, isComparable };
}

export class Experiments {
  #lab;
  #course;
  #notebook;
  #ownLessons;
  /** The run key that each experiment has with the present seed and data, by name. @type {Record<string, string>} */
  #runKeys = {};
  /** What recordResult last stored. Comparing with the notebook instead would make two tabs overwrite each other forever. */
  #lastRecorded = "";

  /** @param {Lab} lab @param {Course} course @param {Notebook} notebook @param {boolean} ownLessons whether the lessons were dropped on the page */
  constructor(lab, course, notebook, ownLessons) {
    this.#lab = lab;
    this.#course = course;
    this.#notebook = notebook;
    this.#ownLessons = ownLessons;
  }

  /** Call it after each change of the lab's state. */
  async updateRunKeys() {
    const queries = Object.fromEntries(Object.entries(this.#course.experiments).map(([name, { query }]) => [name, query]));
    const reply = await this.#lab.query("experimentKeys", { queries, ownLessons: this.#ownLessons });
    this.#runKeys = reply.body;
  }

  /** @param {string} name @param {number} lesson */
  async start(name, lesson) {
    const { query, slow } = this.#course.experiments[name];
    await this.#lab.dispatch({ kind: "experiment", query, lesson, stepAfter: slow ?? undefined, ownLessons: this.#ownLessons });
    this.#lastRecorded = "";
    await this.updateRunKeys();
  }

  /** Whether the lab has an experiment's settings. @param {string} name */
  isInLab(name) {
    return this.#lab.status !== "loading" && this.#runKeys[name] === this.#lab.state?.runKey;
  }

  /** Returns the key in Work.results of an experiment with the present seed and data. @param {string} name */
  getResultKey(name) {
    return `${this.#runKeys[name]} ${engineHash}`;
  }

  /** @param {string} name @returns {Readings[] | undefined} */
  getResult(name) {
    return this.#notebook.work.results[this.getResultKey(name)]?.runs;
  }

  /** Stores the readings of a finished run if it is an experiment's. @param {Readings[]} runs @param {string} lesson @param {string} [preferredName] */
  recordResult(runs, lesson, preferredName) {
    const { state } = this.#lab;
    const name = [preferredName ?? "", ...Object.keys(this.#runKeys)].find((candidate) => this.isInLab(candidate));
    const recorded = JSON.stringify([state?.runKey, runs]);
    if (!state || !name || recorded === this.#lastRecorded) return;
    this.#lastRecorded = recorded;
    const { title, query } = this.#course.experiments[name];
    const key = this.getResultKey(name);
    const result = { title, lesson, address: state.sharedAddress, runs, time: Date.now(), experiment: query, seed: state.seed, runKey: state.runKey, engine: engineHash };
    this.#notebook.write((work) => (work.results[key] = result));
  }
}
