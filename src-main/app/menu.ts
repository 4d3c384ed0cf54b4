import { app, Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuCommand } from '#shared/contract/ipc/table';

const SEPARATOR = { type: 'separator' } as const;

/** Commands that only make sense with a scan open. */
const SCAN_COMMANDS: MenuCommand[] = [
  'show-library',
  'fit',
  'save-maps',
  'save-picture',
  'save-report',
  'reset-view',
];

export function enableScanCommands(enabled: boolean): void {
  for (const command of SCAN_COMMANDS) {
    const item = Menu.getApplicationMenu()?.getMenuItemById(command);
    if (item) item.enabled = enabled;
  }
}

export function installMenu(send: (command: MenuCommand) => void): void {
  const item = (id: MenuCommand, label: string, accelerator?: string): MenuItemConstructorOptions => ({
    id,
    label,
    accelerator,
    click: () => send(id),
  });
  // The page reads these keys itself, since only it knows whether they are meant for a text field.
  const pageKey = (id: MenuCommand, label: string, accelerator: string) => ({
    ...item(id, label, accelerator),
    registerAccelerator: false,
  });

  app.setAboutPanelOptions({
    applicationName: 'Voxkin',
    applicationVersion: app.getVersion(),
    copyright: 'Research software, not a certified medical device. MIT licence.',
  });
  const template: MenuItemConstructorOptions[] = [
    ...(process.platform === 'darwin' ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        item('import-files', 'Import Files…', 'CmdOrCtrl+O'),
        item('import-folder', 'Import Folder…', 'CmdOrCtrl+Shift+O'),
        item('open-demo', 'Open the Demo Study'),
        SEPARATOR,
        item('save-maps', 'Save Maps as NIfTI…', 'CmdOrCtrl+S'),
        item('save-picture', 'Save View as PNG…', 'CmdOrCtrl+Shift+S'),
        item('save-report', 'Save Report as PDF…', 'CmdOrCtrl+P'),
        SEPARATOR,
        item('fit-queue', 'Queued Fits…'),
        item('bin', 'Bin…'),
        item('back-up', 'Back Up the Library…'),
        item('restore', 'Restore the Library…'),
        SEPARATOR,
        { role: 'quit' },
      ],
    },
    {
      label: '&Edit',
      submenu: [
        pageKey('undo', 'Undo', 'CmdOrCtrl+Z'),
        pageKey('redo', 'Redo', 'CmdOrCtrl+Shift+Z'),
        SEPARATOR,
        { role: 'cut' },
        { role: 'copy' },
        { role: 'paste' },
        { role: 'selectAll' },
      ],
    },
    {
      label: '&View',
      submenu: [
        item('show-library', 'Library', 'CmdOrCtrl+L'),
        item('reset-view', 'Reset Pan, Zoom and Window', 'CmdOrCtrl+R'),
        SEPARATOR,
        { role: 'zoomIn', label: 'Larger Text' },
        { role: 'zoomOut', label: 'Smaller Text' },
        { role: 'resetZoom', label: 'Normal Text' },
        { role: 'togglefullscreen' },
      ],
    },
    {
      label: '&Analysis',
      submenu: [pageKey('fit', 'Fit', 'CmdOrCtrl+Enter'), item('simulations', 'Simulations…')],
    },
    {
      label: '&PACS',
      submenu: [
        item('retrieve', 'Find and Retrieve…'),
        item('send-queue', 'Send Queue…'),
        item('inbox', 'Received from Scanners…'),
        item('destinations', 'Destinations…'),
      ],
    },
    { label: '&Help', submenu: [item('keys', 'Mouse and Keys', 'F1'), { role: 'about' }] },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
  enableScanCommands(false);
}
