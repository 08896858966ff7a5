// What a person chose or dropped to be surveyed.

export interface PathedFile {
  /** From the chosen folder. */
  readonly path: string;
  readonly file: File;
}

export interface Estate {
  /** The folder's or the zip's, and so a name for a survey of it. */
  readonly name: string;
  readonly files: readonly PathedFile[];
  /** If it is a zip: its only file. */
  readonly zip?: File;
}

/** Well within the server's limit, and small enough that a cancelled upload loses little. */
const BATCH_FILES = 200;
const BATCH_BYTES = 64_000_000;

/** The server leaves these out, so a `.git` folder need not be sent. */
const isHidden = (name: string): boolean => /^[.~]|^__MACOSX$/.test(name);

export const sizeOf = (files: readonly PathedFile[]): number =>
  files.reduce((sum, { file }) => sum + file.size, 0);

/** Each path starts with the name of what was chosen. If that is one folder, paths are taken from within it. */
export function estateOf(chosen: readonly PathedFile[]): Estate {
  const [first] = chosen;
  if (first && chosen.length === 1 && /^[^/]+\.zip$/i.test(first.path)) {
    return { name: first.path.slice(0, -".zip".length), files: chosen, zip: first.file };
  }
  const [root = ""] = first?.path.split("/") ?? [];
  const isOneFolder = chosen.every(({ path }) => path.startsWith(`${root}/`));
  const files = chosen
    .map(({ path, file }) => ({ path: isOneFolder ? path.slice(root.length + 1) : path, file }))
    .filter(({ path }) => !path.split("/").some(isHidden));
  return { name: isOneFolder ? root : "", files };
}

export const chosenEstate = (files: FileList | null): Estate =>
  estateOf(Array.from(files ?? [], (file) => ({ path: file.webkitRelativePath || file.name, file })));

/** Call it within the drop's event, after which the browser forgets what was dropped. */
export async function droppedEstate(transfer: DataTransfer): Promise<Estate> {
  const entries = Array.from(transfer.items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return chosenEstate(transfer.files);
  return estateOf((await Promise.all(entries.map((entry) => filesUnder(entry, entry.name)))).flat());
}

async function filesUnder(entry: FileSystemEntry, path: string): Promise<PathedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path, file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: PathedFile[][] = [];
  for (;;) {
    // A browser gives a folder's entries a hundred at a time.
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (some.length === 0) return found.flat();
    const shown = some.filter(({ name }) => !isHidden(name));
    found.push(...(await Promise.all(shown.map((child) => filesUnder(child, `${path}/${child.name}`)))));
  }
}

/** The files, in order, divided into requests. */
export function batchesOf(files: readonly PathedFile[]): PathedFile[][] {
  const batches: PathedFile[][] = [];
  for (const file of files) {
    const last = batches.at(-1);
    if (last && last.length < BATCH_FILES && sizeOf(last) + file.file.size <= BATCH_BYTES) last.push(file);
    else batches.push([file]);
  }
  return batches;
}
