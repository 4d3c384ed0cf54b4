import { normalDatabaseReport } from '#main/analysis/outputs/report/normals';
import { readLibraryResult, type LibraryResult } from '#main/library/fitted-results';
import { decodeNormalDatabase, readNormalDatabase } from '#main/formats/normal-database';
import { buildNormals } from '#main/operations/normals';
import type { FittedResult } from '#shared/comparison/fitted-result';
import { InputError } from '#shared/contract/problem';
import type { TaskJob } from './job';

interface Order {
  name: string;
  methodId: string;
  usesAge: boolean;
  /** `title` names the scan in messages. */
  controls: (LibraryResult & { title: string; ageYears: number | null })[];
}

export const decodeKeptNormals = (content: Uint8Array) => decodeNormalDatabase(content, "The library's copy");

export const normalsTasks = {
  async buildNormals({ name, methodId, usesAge, controls }: Order, job: TaskJob) {
    const results: FittedResult[] = [];
    for (const control of controls) {
      const ofMethods = await readLibraryResult(control, async () => null);
      const result = ofMethods.find((own) => own.methodId === methodId);
      if (!result)
        throw new InputError(`The newest result of ${control.title} is not of the method ${methodId}.`);
      results.push({ ...result, name: control.title, ageYears: control.ageYears });
    }
    const { database, content, problems } = await buildNormals(results, { ...job, name, usesAge });
    return { description: database.description, content, problems };
  },

  async readNormals({ path }: { path: string }) {
    const { database, content } = await readNormalDatabase(path);
    return { description: database.description, content };
  },

  normalsReport: ({ content }: { content: Uint8Array }) => normalDatabaseReport(decodeKeptNormals(content)),
};
