import { dialog, type BrowserWindow, type FileFilter, type OpenDialogOptions } from 'electron';
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { writeTogether } from '#main/formats/files/atomic-file';
import { NORMALS_EXTENSION } from '#main/formats/normal-database';
import type { Grant } from '#shared/contract/ipc/call';
import type { FileKind } from '#shared/contract/ipc/library';
import { InputError } from '#shared/contract/problem';
import { counted, listed } from '#shared/text/format';

const ANY = { name: 'All files', extensions: ['*'] };
const IMAGES = [
  {
    name: 'NIfTI, DICOM, ECAT or FreeSurfer',
    extensions: ['nii', 'gz', 'hdr', 'img', 'dcm', 'ima', 'zip', 'v', 'mgz', 'mgh'],
  },
  ANY,
];
const TABLES = [
  { name: 'Tables', extensions: ['tsv', 'csv', 'txt', 'tac', 'bld', 'crv', 'dft', 'dat'] },
  ANY,
];

const CHOOSERS: Record<FileKind, OpenDialogOptions> = {
  images: { properties: ['openFile', 'multiSelections'], filters: IMAGES },
  image: { properties: ['openFile'], filters: IMAGES },
  folder: { properties: ['openDirectory', 'createDirectory'] },
  tables: { properties: ['openFile', 'multiSelections'], filters: TABLES },
  table: { properties: ['openFile'], filters: TABLES },
  certificate: {
    properties: ['openFile'],
    filters: [{ name: 'Certificates', extensions: ['pem', 'crt', 'cer'] }, ANY],
  },
  calibration: { properties: ['openFile'], filters: [{ name: 'Calibrations', extensions: ['json'] }, ANY] },
  normals: {
    properties: ['openFile'],
    filters: [{ name: 'Normal databases', extensions: [NORMALS_EXTENSION] }, ANY],
  },
  protocol: { properties: ['openFile'], filters: [{ name: 'Protocols', extensions: ['json'] }, ANY] },
};

const safeFileName = (name: string) => name.replace(/[^\p{L}\p{N}._-]+/gu, '_').replace(/^\.+/, '_');

/** The user's own files: the only way that the page reaches any is by a choice or a drop. */
export class UserFiles {
  private readonly paths = new Map<string, string>();
  private lastFolder = '';

  constructor(private readonly window: BrowserWindow) {}

  grant(path: string): Grant {
    const token = randomUUID();
    this.paths.set(token, path);
    return { token, name: basename(path) };
  }

  pathOf(token: string): string {
    const path = this.paths.get(token);
    if (!path) throw new InputError('Choose the file again.');
    return path;
  }

  /** Empty if the user cancels. */
  async choose(kind: FileKind, title: string): Promise<string[]> {
    const options = { ...CHOOSERS[kind], title, defaultPath: this.lastFolder || undefined };
    const { filePaths } = await dialog.showOpenDialog(this.window, options);
    if (filePaths.length) this.lastFolder = dirname(filePaths[0]);
    return filePaths;
  }

  /** The dialog itself asks before it names a file that exists. Null if the user cancels. */
  async chooseTarget(name: string, filters: FileFilter[]): Promise<string | null> {
    const { canceled, filePath } = await dialog.showSaveDialog(this.window, {
      defaultPath: join(this.lastFolder, safeFileName(name)),
      filters,
      properties: ['showOverwriteConfirmation', 'createDirectory'],
    });
    if (canceled) return null;
    this.lastFolder = dirname(filePath);
    return filePath;
  }

  /** Asks where, and only then has the content made. Answers with the file's name. */
  async save(
    name: string,
    filter: FileFilter,
    content: () => Promise<string | Uint8Array> | string | Uint8Array,
  ): Promise<string | null> {
    const path = await this.chooseTarget(`${name}.${filter.extensions[0]}`, [filter]);
    if (!path) return null;
    const data = await content();
    await writeTogether({ overwrite: true }, async (stage) => writeFile(await stage(path), data));
    return basename(path);
  }

  confirmReplacing(paths: readonly string[]): Promise<boolean> {
    const names = listed(
      paths.map((path) => basename(path)),
      6,
    );
    return this.confirm(
      `Replace ${counted(paths.length, 'file')}?`,
      `${dirname(paths[0])} already holds ${names}.`,
      'Replace',
    );
  }

  /** For what cannot be undone, and is not the page's to decide. */
  async confirm(message: string, detail: string, action: string): Promise<boolean> {
    const buttons = ['Cancel', action];
    const options = { type: 'warning' as const, message, detail, buttons, defaultId: 0, cancelId: 0 };
    return (await dialog.showMessageBox(this.window, options)).response === 1;
  }
}
