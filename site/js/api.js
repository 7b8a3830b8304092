// window.fabia: how an embedding page, a lesson or a test drives the lab. docs/page.md describes it.

/** @import {Lab} from "./lab.js" */

/** @param {Lab} lab @param {() => Promise<{title: string, caption: string, blob: Blob}[]>} exportFigures */
export function createAPI(lab, exportFigures) {
  return {
    figures: exportFigures,
    play: () => lab.broadcast("play"),
    pause: () => lab.broadcast("pause"),
    step: () => lab.broadcast("step"),
    reset: () => lab.dispatch({ kind: "reset" }),
    /** @param {number} step */
    seek: (step) => lab.broadcast("seek", step),
    state() {
      const frame = lab.getFrame();
      return {
        status: lab.status,
        step: frame?.step ?? 0,
        layers: frame?.widths ?? [],
        testBound: frame?.testBound ?? null,
        trainSeconds: frame?.trainSeconds ?? 0,
      };
    },
    /** Starts the experiment that a query describes, from its beginning. @param {string} query */
    open: (query) => lab.dispatch({ kind: "open", query: String(query) }),
    /** @param {Record<string, string | number | null>} values */
    set: (values) => lab.setParameters(Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value === null ? null : String(value)]))),
    /** @param {string} option @param {string | number} value */
    change: (option, value) => lab.chooseOption(option, String(value)),
    details: () => ({
      values: lab.state?.values ?? {},
      query: lab.state?.query ?? "",
      address: lab.state?.address ?? "",
      specs: lab.state?.runs ?? [],
      runs: lab.frames,
      sweep: { ...lab.queue.comparison, scores: lab.queue.comparison?.scores ?? [], total: lab.queue.comparison?.total ?? 0 },
    }),
    /** Calls listener whenever state() or details() may have changed. Returns a function that ends that. @param {() => void} listener */
    subscribe(listener) {
      lab.addEventListener("change", listener);
      return () => lab.removeEventListener("change", listener);
    },
  };
}

/** @typedef {ReturnType<typeof createAPI>} API */
