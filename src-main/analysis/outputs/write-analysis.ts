import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type Problem } from '#shared/contract/problem';
import type { Region } from '#shared/contract/study';
import { fitCurves } from '#shared/kinetics/curve-fit';
import { measuresOf } from '#shared/kinetics/estimator';
import { curveTable, fitTable } from '#shared/kinetics/result-tables';
import { STATUS_NAMES } from '#shared/kinetics/status';
import { formatTable, type Cell } from '#shared/tables';
import { statusFindings } from '#shared/trust/findings';
import { writeTogether, type WriteOptions } from '#main/formats/atomic-file';
import type { Checksum } from '#main/formats/checksum';
import type { JobOptions } from '#main/formats/source';
import { jsonText } from '#main/formats/text-file';
import { mappedMethods, type Analyser } from '../analyser';
import type { Prepared } from '../preparation';
import { montageSlices } from '../report/montage';
import { renderReport } from '../report/report';
import { MapDigest } from './map-digest';
import { MapWriter } from './map-writer';
import { curvesSidecar, mapSidecar, modelEntity } from './sidecars';

export interface OutputOptions extends WriteOptions, JobOptions {
  folder: string;
  regions: readonly Region[];
  /** Awaited last, so that hashing runs beside the fit. */
  sources: Promise<Checksum[]>;
}

export interface WrittenAnalysis {
  files: string[];
  problems: Problem[];
  /** Each method's regional table, headings first. */
  tables: Cell[][][];
}

/** An analyser, or maps that were fitted earlier. */
type SliceSource = Pick<Analyser, 'study' | 'fitSlices'>;

async function streamMaps(
  analyser: SliceSource,
  prepared: Prepared,
  digests: MapDigest[],
  paths: string[][],
  job: JobOptions,
) {
  // Per method, the status map comes last.
  const writers = paths.map((own) =>
    own.map((path, at) => new MapWriter(path, analyser.study, at < own.length - 1 ? 'float32' : 'uint8')),
  );
  try {
    let slice = 0;
    for await (const methods of analyser.fitSlices(prepared, job)) {
      methods.forEach(({ values, status }, at) => digests[at].add(slice, values[0], status));
      await Promise.all(
        methods.flatMap(({ values, status }, at) =>
          [...values, status].map((plane, map) => writers[at][map].write(plane)),
        ),
      );
      slice++;
    }
    await Promise.all(writers.flat().map((writer) => writer.close()));
  } catch (error) {
    await Promise.all(writers.flat().map((writer) => writer.abandon()));
    throw error;
  }
}

const OWN_ENDINGS = /^(meas-\w+_mimap\.(nii\.gz|json)|(kinpar|tacs)\.(tsv|json)|report\.html)$/;

/** An earlier run's standard errors or tables would pass for those of the maps that replaced its own. */
async function removeSuperseded(folder: string, prefixes: string[], kept: string[]): Promise<void> {
  for (const name of await readdir(folder)) {
    const own = prefixes.some(
      (prefix) => name.startsWith(prefix) && OWN_ENDINGS.test(name.slice(prefix.length)),
    );
    if (own && !kept.includes(join(folder, name))) await rm(join(folder, name));
  }
}

/** Fits a study and writes its maps and tables as BIDS derivatives, without holding a whole map in memory. */
export async function writeAnalysis(
  analyser: SliceSource,
  prepared: Prepared,
  options: OutputOptions,
): Promise<WrittenAnalysis> {
  const { folder, regions, sources, overwrite, ...job } = options;
  const { plan } = prepared;
  const { header, grid } = analyser.study;
  const mapped = mappedMethods(plan);
  const regional = plan.protocol.methods.find((id) => !mapped.includes(id));
  if (regional && !regions.length)
    throw new InputError(`${regional} fits regions and gives no map. Give the regions with --labels.`);

  const written = await writeTogether({ overwrite }, async (stage) => {
    const files: string[] = [];
    const staged = (methodId: string, ending: string) => {
      files.push(join(folder, `${header.name}_${modelEntity(methodId)}_${ending}`));
      return stage(files.at(-1)!);
    };
    const write = async (methodId: string, ending: string, text: string) =>
      writeFile(await staged(methodId, ending), text);

    const paths: string[][] = [];
    for (const id of mapped) {
      const endings = [
        ...measuresOf(plan.setup, id).map((measure) => `meas-${measure.id}_mimap`),
        'desc-status_dseg',
      ];
      paths.push(await Promise.all(endings.map((ending) => staged(id, `${ending}.nii.gz`))));
    }
    const shownSlices = montageSlices(prepared.mask, grid);
    const digests = mapped.map((id) => new MapDigest(id, grid, regions, shownSlices));
    if (mapped.length) await streamMaps(analyser, prepared, digests, paths, job);

    const problems = [
      ...plan.problems,
      ...digests.flatMap(({ methodId, statusCounts }) => statusFindings(methodId, statusCounts)),
    ];
    const tables: Cell[][][] = [];
    const fits = plan.protocol.methods.map((id) => fitCurves(plan.setup, id, plan.regionCurves));
    for (const [at, id] of plan.protocol.methods.entries()) {
      const digest = digests.find(({ methodId }) => methodId === id);
      const measures = measuresOf(plan.setup, id);
      if (regions.length) {
        tables.push(fitTable(plan, fits[at], digest?.statistics()));
        await write(id, 'kinpar.tsv', formatTable(tables.at(-1)!));
      }
      if (regions.length || plan.setup.reference) {
        await write(id, 'tacs.tsv', formatTable(curveTable(plan)));
        await write(id, 'tacs.json', jsonText(curvesSidecar(plan)));
      }
      if (digest)
        await write(id, 'desc-status_dseg.tsv', formatTable([['index', 'name'], ...STATUS_NAMES.entries()]));
      for (const measure of digest ? measures : measures.slice(0, 1)) {
        const sidecar = {
          ...mapSidecar({ ...plan, problems }, id, measure, await sources),
          SourceSeriesInstanceUID: header.dicom?.seriesInstanceUid,
        };
        await write(id, digest ? `meas-${measure.id}_mimap.json` : 'kinpar.json', jsonText(sidecar));
      }
    }
    const report = renderReport({ header, plan, regions, sources: await sources }, digests, fits);
    await write(plan.protocol.methods[0], 'report.html', report);
    return { files, problems, tables };
  });
  if (overwrite)
    await removeSuperseded(
      folder,
      plan.protocol.methods.map((id) => `${header.name}_${modelEntity(id)}_`),
      written.files,
    );
  return written;
}
