import { basename } from 'node:path';
import { jsonText, readJson } from '#main/formats/files/text-file';
import type { siteReferenceCalls } from '#shared/contract/ipc/site-references';
import { parseCalibration } from '#shared/contract/stored/calibration';
import { NORMALS_EXTENSION } from '#main/formats/normal-database';
import { applyCorrections } from '#shared/acquisition/timing';
import { changedInputs } from '#shared/contract/ipc/outdated';
import { warpOfResult } from '#shared/contract/ipc/registration';
import { InputError } from '#shared/contract/problem';
import type { Context, Handlers } from '../context';

export function siteReferenceHandlers({
  library,
  files,
  jobWorker,
}: Context): Handlers<typeof siteReferenceCalls> {
  /** With its newest result, which must be of the regions and corrections that the scan has now. */
  function controlOf(seriesId: string) {
    const { patient, patientKey, description } = library.series.summary(seriesId);
    const title = `${description} (${patient.id || patient.name})`;
    const [newest] = library.analyses.list(seriesId);
    const present = {
      inputsDigest: library.regions.inputsDigest(seriesId),
      protocol: library.series.protocol(seriesId),
    };
    if (!newest || changedInputs(newest, present).length)
      throw new InputError(`${title} has no result that is up to date. Fit it again.`);
    const analysis = library.analyses.stored(newest.id);
    return {
      title,
      patientKey,
      series: library.series.stored(seriesId),
      analysis,
      warp: warpOfResult(library.series.attachments(seriesId).origins, analysis.plan),
    };
  }

  return {
    'calibrations.list': () => library.calibrations.list(),
    'calibrations.save': ({ calibration }) => library.calibrations.save(calibration),
    'calibrations.delete': ({ name, tracer }) => library.calibrations.remove(name, tracer),

    async 'calibrations.readFile'({ token }) {
      const path = files.pathOf(token);
      return parseCalibration(await readJson(path), basename(path));
    },

    'calibrations.writeFile': ({ calibration }) =>
      files.save(
        `${calibration.name}_${calibration.tracer}`,
        { name: 'Calibration', extensions: ['json'] },
        () => jsonText(calibration),
      ),

    'normals.list': () => library.normals.list(),
    'normals.delete': ({ normals }) => library.normals.remove(normals.id),

    'normals.controls': ({ seriesIds }) =>
      seriesIds.map((seriesId) => {
        const { acquisition } = library.series.stored(seriesId).header;
        const { ageYears = null } = applyCorrections(
          acquisition,
          library.series.protocol(seriesId).edits.corrections,
        );
        const methods = library.analyses.list(seriesId).at(0)?.methods ?? [];
        return { seriesId, ageYears, methodIds: methods.map(({ methodId }) => methodId) };
      }),

    async 'normals.build'({ controls: ticked, ...order }, request) {
      const controls = ticked.map(({ seriesId, ageYears }) => ({ ...controlOf(seriesId), ageYears }));
      const repeated = controls.find(
        (control, at) => controls.findIndex(({ patientKey }) => patientKey === control.patientKey) < at,
      );
      if (repeated)
        throw new InputError(
          `${repeated.title} is a second scan of one person. Tick one scan of each control.`,
        );
      const { description, content, problems } = await library.folders.whileKept(() =>
        jobWorker.run('buildNormals', { ...order, controls }, request),
      );
      return { ...library.normals.add(description, content), problems };
    },

    async 'normals.readFile'({ token }, request) {
      const { description, content } = await jobWorker.run(
        'readNormals',
        { path: files.pathOf(token) },
        request,
      );
      return library.normals.add(description, content);
    },

    'normals.save'({ normals, as }, request) {
      const content = library.normals.content(normals);
      if (as === 'database')
        return files.save(
          normals.name,
          { name: 'Normal database', extensions: [NORMALS_EXTENSION] },
          () => content,
        );
      return files.save(`${normals.name}_report`, { name: 'HTML', extensions: ['html'] }, () =>
        jobWorker.run('normalsReport', { content }, request),
      );
    },

    'normals.choose': ({ seriesId, normals }) => library.series.attach(seriesId, { normals }),
  };
}
