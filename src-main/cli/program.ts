import { Command, CommanderError } from 'commander';
import { errorMessage } from '#main/formats/files/error-message';
import { description, version } from '../../package.json';
import { tell } from './terminal';

type CommandModule = { define(command: Command): void };

// A command's module loads only when it is needed: DICOM and network code would slow every start.
const COMMANDS: Record<string, () => Promise<CommandModule>> = {
  // Each module fills in the command that it is given.
  fit: () => import('./commands/fit'),
  'fit-tacs': () => import('./commands/fit-tacs'),
  advise: () => import('./commands/advise'),
  batch: () => import('./commands/batch'),
  compare: () => import('./commands/compare'),
  group: () => import('./commands/group'),
  normals: () => import('./commands/normals'),
  inspect: () => import('./commands/inspect'),
  convert: () => import('./commands/convert'),
  export: () => import('./commands/export'),
  send: () => import('./commands/send'),
  echo: () => import('./commands/echo'),
  find: () => import('./commands/find'),
  retrieve: () => import('./commands/retrieve'),
  receive: () => import('./commands/receive'),
  methods: () => import('./commands/methods'),
  phantom: () => import('./commands/phantom'),
  simulate: () => import('./commands/simulate'),
};

/** Carries out one command line. A failure is printed, and sets `process.exitCode`. */
export async function runCommand(userArguments: string[]): Promise<void> {
  // Commander would exit at once after its help, before a failure to print it is known.
  const program = new Command('voxkin').description(description).version(version).exitOverride();
  const wanted = Object.keys(COMMANDS).filter((name) => name === userArguments[0]);

  try {
    for (const name of wanted.length ? wanted : Object.keys(COMMANDS)) {
      (await COMMANDS[name]()).define(program.command(name));
    }
    await program.parseAsync(userArguments, { from: 'user' });
  } catch (error) {
    // Commander has printed its own message.
    if (!(error instanceof CommanderError)) tell(`voxkin: ${errorMessage(error)}`);
    process.exitCode = error instanceof CommanderError ? error.exitCode : 1;
  }
}
