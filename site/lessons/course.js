// The JSON of the Go packages app/lesson, app/question, app/notebook and app/grade, which document the fields.

/** @typedef {{title: string, titleHTML: string, html: string, answers: {html: string}[] | null}} Lesson */
/** @typedef {{id: string, title: string, html: string}} Term */
/** @typedef {{title: string, query: string, slow: number | null, watch: string}} Experiment */
/** @typedef {{title: string, dataHash: string}} LabIdentity */
/**
 * @typedef {object} Question
 * @property {string} id
 * @property {string} wording
 * @property {string} lesson
 * @property {"text" | "number" | "choice" | "choices"} kind
 * @property {string[]} [choices]
 * @property {number} points
 * @property {boolean} practice
 * @property {object} [key]
 */
/** @typedef {{lab: LabIdentity, lessons: Lesson[], questions: Question[], glossary: Term[], experiments: Record<string, Experiment>}} Course */

/** @typedef {Record<string, string>} Readings */
/** @typedef {{questionID: string, wording: string, lesson: string, text: string, seed: string, time: number, liveReadings?: string[]}} Answer */
/** @typedef {{title: string, lesson: string, address: string, runs: Readings[], time: number}} Snapshot */
/** @typedef {Snapshot & {experiment: string, seed: number, runKey: string, engine: string}} Result */
/** @typedef {{title: string, source: string}} Figure */
/** @typedef {Snapshot & {figures?: Figure[]}} Pin */
/** @typedef {{format: number, lab: LabIdentity, student: string, answers: Record<string, Answer>, results: Record<string, Result>, pins: Record<string, Pin>}} Work */
/** @typedef {Work & {addresses: Record<string, boolean>, handled: Record<string, boolean>}} StoredWork */
/** @typedef {{current: Record<string, string>, selected: Record<string, number[] | null>, earlier: Record<string, string[]>, unmatched: string[]}} Assignment */

/** @typedef {{id: string, label: string, points: number}} Column */
/** @typedef {{status: string, expected: string, answer: string, points: number | null}} Cell */
/** @typedef {{student: string, file: string, digest: string, cells: Cell[], total: number, unmarkedCount: number, flags: string[], unmatched: string[] | null}} Row */
/** @typedef {{columns: Column[], rows: Row[], skipped: {file: string, reason: string}[], maxPoints: number, summary: string}} Sheet */

export {};
