import type { Command } from 'commander';
import { databaseFacts } from '#main/analysis/outputs/report/normals';
import { readNormalDatabase } from '#main/formats/normal-database';
import { buildNormalsFromFolders } from '#main/operations/normals';
import type { NormalDatabase } from '#shared/comparison/normals/database';
import { methodById } from '#shared/kinetics/methods/registry';
import { printable, progressReporter, tell, tellOutcome } from '../terminal';

interface Flags {
  out: string;
  name?: string;
  method?: string;
  participants?: string;
  group?: string;
  age: boolean;
  overwrite?: boolean;
}

const factLines = (database: NormalDatabase) =>
  Object.entries(databaseFacts(database)).map(([title, value]) => `${title}: ${value ?? 'not stated'}`);

async function build(folders: string[], { out, method, age, ...flags }: Flags): Promise<void> {
  const { database, problems, files } = await buildNormalsFromFolders(folders, {
    ...flags,
    file: out,
    methodId: method && methodById(method).id,
    usesAge: age,
    onProgress: progressReporter(),
  });
  for (const line of factLines(database)) tell(line);
  tellOutcome([], problems);
  console.log(printable(files.join('\n')));
}

async function show(file: string): Promise<void> {
  const { database } = await readNormalDatabase(file);
  console.log(printable(factLines(database).join('\n')));
}

export function define(command: Command): void {
  command.description('build a normal database from healthy controls, for "fit --normals"');
  command
    .command('build', { isDefault: true })
    .description('build one, with a report')
    .argument('<fits...>', 'output folders of "fit" or "batch", fitted with the atlas')
    .requiredOption('--out <file>', 'the database, as site.normals')
    .option('--name <text>', "what reports call it (default: the file's name)")
    .option('--method <id>', "whose main measure it holds (default: the fits' first)")
    .option(
      '--participants <file>',
      "a table of participant_id and age (default: the dataset's, or else the scans' files)",
    )
    .option('--group <name>', 'only those who have this in its column "group"')
    .option('--no-age', 'do not allow for age')
    .option('--overwrite', 'replace the file')
    .action(build);
  command.command('show').description('say what one holds').argument('<file>').action(show);
}
