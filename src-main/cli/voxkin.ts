#!/usr/bin/env node
import { Command } from 'commander';
import { errorMessage } from '#main/formats/error-message';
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
  inspect: () => import('./commands/inspect'),
  convert: () => import('./commands/convert'),
  export: () => import('./commands/export'),
  send: () => import('./commands/send'),
  echo: () => import('./commands/echo'),
  find: () => import('./commands/find'),
  retrieve: () => import('./commands/retrieve'),
  methods: () => import('./commands/methods'),
  phantom: () => import('./commands/phantom'),
  simulate: () => import('./commands/simulate'),
};

// Leaving through `exit` lets unfinished files be removed.
process.on('SIGINT', () => process.exit(130));
process.on('SIGTERM', () => process.exit(143));
// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit(141));

const program = new Command('voxkin').description(description).version(version);
const userArguments = process.argv.slice(2);
const wanted = Object.keys(COMMANDS).filter((name) => name === userArguments[0]);

try {
  for (const name of wanted.length ? wanted : Object.keys(COMMANDS)) {
    (await COMMANDS[name]()).define(program.command(name));
  }
  await program.parseAsync(userArguments, { from: 'user' });
} catch (error) {
  tell(`voxkin: ${errorMessage(error)}`);
  process.exitCode = 1;
}
