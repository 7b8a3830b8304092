// The visitor's own data and models. Nothing here changes the run until the files have been read.
import { getElement, getDialog, getInput, setText } from "./dom.js";
import { listDroppedFiles, nameFiles } from "./dropped.js";
import { runFileWorker } from "./files.js";
import { previewLessons } from "./guide.js";
import { formatError } from "./notice.js";
import { showPreview } from "./preview.js";
import { StoppedError } from "./program.js";
import { saveFile } from "./save.js";

/** @import {Named} from "./dropped.js" */
/** @import {Lab} from "./lab.js" */
/** @import {Program} from "./program.js" */
/** @import {Bytes, Preview, ReadEdit, ReadRequest} from "./types.js" */

export function openOwn() {
  if (!getDialog("own").open) getDialog("own").showModal();
}

/** @param {File} file */
const readBytes = async (file) => new Uint8Array(await file.arrayBuffer());

class OwnFiles {
  /** The last data files that could be read. A model that is dropped later is opened on them. @type {Named[]} */
  #data = [];
  /** A model that waits for its data, or for confirmation. @type {Bytes | undefined} */
  #model;
  /** The preview on show, whose data has not been opened yet. @type {Preview | undefined} */
  #preview;
  #job = new AbortController();

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    getElement("drop-model").onclick = () => {
      this.#setModel(undefined);
      this.#startJob((reader) => this.#readData(reader, this.#data, {}));
    };
    getElement("save-codebook").onclick = () => this.#showProgress(async () => saveFile("codebook.csv", this.#preview?.settings.codebook ?? ""));
    getElement("cancel-reading").onclick = () => this.#job.abort();
    getDialog("own").addEventListener("close", () => {
      if (getDialog("own").open) return;
      this.#job.abort();
      this.#hidePreview();
    });
  }

  /** @param {Promise<Named[]> | Named[]} offered */
  async receiveFiles(offered) {
    const files = await previewLessons(await offered);
    if (!files) return getDialog("own").close();
    openOwn();
    const wasPreviewing = Boolean(this.#preview && !this.#preview.error);
    const previous = this.#preview?.error ? [] : this.#data;
    this.#hidePreview();
    this.#startJob(async (reader) => {
      // The sizes are checked against the limits before any file is read into memory.
      const { body } = await reader.request("admit", files.map(({ name, file }) => ({ name, size: file.size })));
      const others = files.filter((_, i) => i !== body.modelIndex);
      if (body.isCodebook) return this.#readData(reader, [...this.#data, ...files], {});
      if (others.length === 0) this.#data = previous;
      if (body.modelIndex >= 0) {
        const { name, file } = files[body.modelIndex];
        const model = await readBytes(file);
        const { body: trainedOn } = await reader.request("model", null, model);
        this.#setModel(model, name, others.length + this.#data.length === 0 ? trainedOn : "");
        if (others.length === 0 && !trainedOn && !wasPreviewing) return this.#openFiles(undefined, model);
      }
      // After a reload, the address still has the options of the last file, which may be this one.
      const values = this.lab.getFrame() ? {} : (this.lab.state?.values ?? {});
      return this.#readData(reader, others.length > 0 ? others : this.#data, { settings: { values, overrides: "", codebook: "" }, isTentative: true });
    });
  }

  /** @param {Bytes | undefined} model */
  #setModel(model, name = "", missingData = "") {
    this.#model = model;
    getElement("own-model").hidden = !model;
    setText(getElement("own-model-text"), `The model ${name} is ready to open.${missingData && ` It was trained on ${missingData}: drop that too.`}`);
  }

  #hidePreview() {
    this.#preview = undefined;
    getElement("understood").hidden = true;
    getElement("own-column-rows").replaceChildren();
  }

  /** A refused file is not kept. @param {Program} reader @param {Named[]} files @param {Partial<ReadRequest>} request */
  async #readData(reader, files, request) {
    const model = this.#model;
    if (files.length === 0) return;
    if (model) await reader.request("model", null, model);
    for (const { name, file } of files) await reader.request("file", name, await readBytes(file));
    const { body, data } = await reader.request("read", request);
    this.#data = files;
    setText(getElement("train-own"), model ? "Open the model on it" : "Train on it");
    setText(getElement("own-error"), body.error && formatError(new Error(body.error)));
    getElement("train-own").onclick = () => this.#showProgress(() => this.#openFiles(data, model, body.settings.values));
    this.#setPreview(body);
  }

  /** @param {Preview} preview */
  #setPreview(preview) {
    this.#preview = preview;
    showPreview(preview, (edit) => this.#startJob((reader) => this.#applyEdit(reader, preview, edit)));
  }

  /** A refused edit leaves the preview as it was. @param {Program} reader @param {Preview} preview @param {ReadEdit} edit */
  async #applyEdit(reader, preview, edit) {
    getElement("understood").ariaBusy = "true";
    try {
      await this.#readData(reader, this.#data, { settings: preview.settings, edit });
    } catch (error) {
      if (this.#preview === preview && !(error instanceof StoppedError)) this.#setPreview(preview);
      throw error;
    }
  }

  /** @param {Bytes} [data] @param {Bytes} [model] @param {Record<string, string>} [values] */
  async #openFiles(data, model, values) {
    await this.lab.openFiles(data, model, values);
    this.#setModel(undefined);
    getDialog("own").close();
  }

  /** Aborts the previous job, if it is still running. @param {(reader: Program) => Promise<void>} job */
  #startJob(job) {
    this.#job.abort();
    this.#job = new AbortController();
    const { signal } = this.#job;
    this.#showProgress(() => runFileWorker((share) => getElement("reading").setAttribute("value", String(share)), job, signal));
  }

  /** Shows the progress bar during an action, and then any error. @param {() => Promise<unknown>} action */
  async #showProgress(action) {
    const job = this.#job;
    setText(getElement("own-error"), "");
    getElement("reading").removeAttribute("value");
    getElement("reading-row").hidden = false;
    await action().catch((error) => error instanceof StoppedError || setText(getElement("own-error"), formatError(error)));
    if (job !== this.#job) return;
    getElement("reading-row").hidden = true;
    getElement("understood").ariaBusy = "false";
  }
}

/** @param {Lab} lab */
export function mountOwn(lab) {
  const own = new OwnFiles(lab);
  for (const input of [getInput("files"), getInput("folder")]) {
    input.onchange = () => {
      own.receiveFiles(nameFiles(input.files ?? []));
      input.value = "";
    };
  }
  addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    own.receiveFiles(listDroppedFiles(event.dataTransfer));
  });
  getElement("close-model").onclick = () => lab.chooseOption("model", "off");
  lab.on("state", () => {
    getElement("own-option").hidden = !lab.state?.files.data;
    getElement("opened").hidden = !lab.state?.opened;
    setText(getElement("opened-text"), lab.state?.opened ?? "");
  });
}
