import { app, BrowserWindow, protocol, screen, session, type Session } from 'electron';
import { readFile } from 'node:fs/promises';
import { extname, join, posix } from 'node:path';

const SCHEME = 'voxkin';
const ORIGIN = `${SCHEME}://app`;
export const PAGE_URL = `${ORIGIN}/index.html`;

const CONTENT_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  // Cornerstone makes its cursors as blobs.
  "img-src 'self' blob:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

async function serveBundle(request: Request): Promise<Response> {
  // The path is never decoded, so an escaped separator cannot lead out of the bundle.
  const path = posix.normalize(new URL(request.url).pathname);
  const headers = { 'Content-Type': CONTENT_TYPES[extname(path)], 'Content-Security-Policy': CONTENT_POLICY };
  if (!headers['Content-Type']) return Response.error();
  const file = join(import.meta.dirname, '../renderer', path);
  return readFile(file).then((body) => new Response(new Uint8Array(body), { headers }), Response.error);
}

/** Lets a session load only from under `allowed`, with no permission, download or dictionary. */
export function confine(confined: Session, allowed: string): void {
  confined.webRequest.onBeforeRequest(({ url }, decide) =>
    decide({ cancel: !url.replace(/^blob:/, '').startsWith(allowed) }),
  );
  confined.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  confined.setPermissionCheckHandler(() => false);
  confined.on('will-download', (event) => event.preventDefault());
  confined.setSpellCheckerEnabled(false);
  confined.setSpellCheckerLanguages([]);
}

/** Must run before the app is ready. */
export function prepareChromium(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
  // The archive code uses Node's sockets. Chromium itself has no business on the network.
  app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
  for (const name of ['disable-background-networking', 'disable-component-update', 'no-proxy-server']) {
    app.commandLine.appendSwitch(name);
  }
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
  });
}

export function createWindow(): BrowserWindow {
  confine(session.defaultSession, `${ORIGIN}/`);
  protocol.handle(SCHEME, serveBundle);
  return new BrowserWindow({
    title: 'Voxkin',
    ...screen.getPrimaryDisplay().workArea,
    minWidth: 1080,
    minHeight: 580,
    backgroundColor: '#0d1014',
    webPreferences: {
      preload: join(import.meta.dirname, '../preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
      devTools: !app.isPackaged,
    },
  });
}
