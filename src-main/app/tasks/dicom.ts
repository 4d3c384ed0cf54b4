import { mapSidecar } from '#main/analysis/outputs/sidecars';
import type { Checksum } from '#main/formats/files/checksum';
import type { SeriesLabel, Subject } from '#main/formats/dicom/export/composite';
import { mapRecordSchema } from '#main/formats/dicom/export/map-record';
import type { SourceScan } from '#main/formats/dicom/export/provenance';
import { withoutDicomNames } from '#main/formats/series-name';
import type { StoredAnalysis } from '#main/library/analyses';
import { readMap } from '#main/library/map-files';
import type { StoredSeries } from '#main/library/series';
import { exportMap, exportRegions, type ExportTarget } from '#main/operations/export';
import { exportValues } from '#main/operations/export-values';
import type { Saved } from '#main/operations/save-results';
import { storedValues } from '#main/operations/sign-report';
import { listOutgoing } from '#main/pacs/outgoing';
import type { Corrections } from '#shared/contract/acquisition';
import type { ExportOrder } from '#shared/contract/ipc/pacs';
import type { Measure } from '#shared/contract/results';
import type { Region } from '#shared/contract/scan';
import type { Volume } from '#shared/imaging/grid';
import { transaxialGrid } from '#shared/imaging/orientation';
import type { TaskJob } from './job';
import { frameTasks } from './frames';

interface LibraryScan {
  series: StoredSeries;
  checksums: Checksum[];
}

interface Target extends LibraryScan, Pick<ExportTarget, 'identity' | 'pseudonym' | 'knownAs'> {
  label: SeriesLabel;
  folder: string;
}

export interface MapTask extends Target, NonNullable<ExportOrder['map']> {
  analysis: StoredAnalysis;
  measure: Measure;
  /** The series' present ones, by which the view corrects its frames. */
  corrections: Corrections;
  anatomy: LibraryScan | null;
}

const scanOf = ({ series, checksums }: LibraryScan, corrections: Corrections, job: TaskJob): SourceScan => ({
  header: series.header,
  checksums: async () => checksums,
  frame: (index) => frameTasks.readFrames({ series, corrections, frameIndices: [index] }, job),
});

async function baseOf(
  { base, series, corrections, anatomy, analysis }: MapTask,
  job: TaskJob,
): Promise<Volume> {
  const { motion } = analysis.plan;
  if ('frameIndices' in base) return frameTasks.readFrames({ series, corrections, motion, ...base }, job);
  const { grid, values } = await frameTasks.readAnatomy(anatomy?.series ?? series);
  return { grid: { size: grid.size, voxelToRas: base.voxelToRas }, values };
}

async function outgoingOf({
  files,
  subject,
  remark,
}: {
  files: string[];
  subject: Subject;
  remark?: string;
}) {
  const { isDeidentified, patient } = subject;
  const { instances, patients } = await listOutgoing(files);
  const remarks = [isDeidentified && `De-identified as ${patient.id}`, remark];
  return { instances, patient: patients[0], remark: remarks.filter(Boolean).join('. ') };
}

export const dicomTasks = {
  async exportMap(task: MapTask, job: TaskJob) {
    const { series, analysis, key, measure, form, display, anatomy } = task;
    const { header } = series;
    const map = await readMap(analysis, transaxialGrid(header.grid), key.methodId, key.measureId);
    const record = mapRecordSchema.parse({
      ...mapSidecar(analysis.plan, key.methodId, measure, withoutDicomNames(header, task.checksums)),
      SourceSeriesInstanceUID: header.dicom?.seriesInstanceUid,
    });
    const target = { ...task, ...job, source: scanOf(task, task.corrections, job) };
    const readBase = async () => ({
      volume: await baseOf(task, job),
      scan: anatomy && scanOf(anatomy, {}, job),
    });
    return outgoingOf(await exportMap(target, { map, record, form, display, readBase }));
  },

  async exportValues({ saved, ...task }: Target & { saved: Saved }, job: TaskJob) {
    const target = { ...task, source: scanOf(task, {}, job) };
    return outgoingOf(await exportValues(target, await storedValues(saved), saved.reading?.outdatedNote));
  },

  async exportRegions(task: Target & { regions: (Region & { colour?: string })[] }, job: TaskJob) {
    const target = { ...task, source: scanOf(task, {}, job) };
    return outgoingOf(await exportRegions(target, task.regions, transaxialGrid(task.series.header.grid)));
  },
};
