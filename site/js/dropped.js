// Lists the files in a drop, recursing into directories.

/** @typedef {{name: string, file: File}} Named */

/** @param {FileSystemEntry} entry @returns {Promise<Named[]>} */
async function listEntryFiles(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Named[][]} */
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(listEntryFiles))));
  }
}

/** @param {Iterable<File>} files @returns {Named[]} */
export const nameFiles = (files) => [...files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));

/** @param {DataTransfer} transfer */
export async function listDroppedFiles(transfer) {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.some((entry) => entry.isDirectory) ? (await Promise.all(entries.map(listEntryFiles))).flat() : nameFiles(transfer.files);
}
