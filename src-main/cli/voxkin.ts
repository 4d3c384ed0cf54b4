#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { exitProcess } from '#main/formats/files/thread';
import { runCommand } from './program';
import { guardStandardOutput } from './standard-output';

// A command lives for seconds, in which deep inlining costs the compiler more than it saves.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=250');

// Leaving through `exit` lets unfinished files be removed.
process.on('SIGINT', () => exitProcess(130));
process.on('SIGTERM', () => exitProcess(143));
guardStandardOutput();

await runCommand(process.argv.slice(2));
