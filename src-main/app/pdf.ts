import { BrowserWindow, session } from 'electron';
import { confine } from './window';

const ORIGIN = 'voxkin://report/';

let printing: Promise<unknown> = Promise.resolve();

async function print(html: string): Promise<Uint8Array> {
  // A partition without `persist:` lives in memory, so the patient's report is never cached on disk.
  const own = session.fromPartition('report');
  confine(own, ORIGIN);
  own.protocol.handle(
    'voxkin',
    () => new Response(html, { headers: { 'Content-Type': 'text/html; charset=utf-8' } }),
  );
  const window = new BrowserWindow({
    show: false,
    webPreferences: { session: own, javascript: false, sandbox: true, spellcheck: false },
  });
  try {
    await window.loadURL(ORIGIN);
    return await window.webContents.printToPDF({ printBackground: true, preferCSSPageSize: true });
  } finally {
    window.destroy();
    own.protocol.unhandle('voxkin');
  }
}

/** Prints a self-contained page, one at a time. */
export function pdfOf(html: string): Promise<Uint8Array> {
  const result = printing.then(() => print(html));
  printing = result.catch(() => {});
  return result;
}
