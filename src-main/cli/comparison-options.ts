import { InvalidArgumentError, type Command } from 'commander';
import { DISSIMILARITIES, type Dissimilarity } from '#shared/contract/remedy';
import { commaList } from './parsers';

export interface ComparisonFlags {
  measure?: string;
  allowDifferent?: Dissimilarity[];
}

function dissimilarities(text: string, earlier: string[] = []): string[] {
  const kinds = commaList(text, earlier);
  if (kinds.every((kind) => DISSIMILARITIES.some((known) => known === kind))) return kinds;
  throw new InvalidArgumentError(`It must be among ${DISSIMILARITIES.join(', ')}.`);
}

/** `kinds` is what may differ, for the help. */
export const addComparisonOptions = (command: Command, kinds: string) =>
  command
    .option(
      '--measure <id>',
      'as BPND, DVR, VT or SUVR (default: BPND of a receptor tracer, or else the main one)',
    )
    .option('--allow-different <what>', `go on although the scans differ in ${kinds}`, dissimilarities);
