import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mapSidecar } from '#main/analysis/outputs/sidecars';
import { writeTogether } from '#main/formats/atomic-file';
import type { Checksum } from '#main/formats/checksum';
import { subjectOf } from '#main/formats/dicom/export/composite';
import { mapRecordSchema } from '#main/formats/dicom/export/map-record';
import { encodeSegmentation } from '#main/formats/dicom/export/segmentation';
import { writeMapSeries } from '#main/formats/dicom/export/write-map';
import type { StoredAnalysis } from '#main/library/analyses';
import { readMap } from '#main/library/map-files';
import type { StoredSeries } from '#main/library/series';
import {
  echo,
  findSeries,
  findStudies,
  retrieve,
  send,
  type Peer,
  type Retrieval,
} from '#main/pacs/operations';
import { listOutgoing } from '#main/pacs/outgoing';
import type { Corrections } from '#shared/contract/acquisition';
import type { Identity } from '#shared/contract/dicom';
import type { ExportOrder } from '#shared/contract/ipc/pacs';
import type { RegionRecord } from '#shared/contract/ipc/records';
import type { Outgoing, StudyQuery } from '#shared/contract/pacs';
import type { Measure } from '#shared/contract/results';
import type { Volume } from '#shared/imaging/grid';
import { transaxialGrid } from '#shared/imaging/orientation';
import type { TaskJob } from '../worker';
import { frameTasks } from './frames';

interface Target {
  series: StoredSeries;
  identity: Identity | null;
  folder: string;
}

export interface MapTask extends Target, NonNullable<ExportOrder['map']> {
  analysis: StoredAnalysis;
  measure: Measure;
  checksums: Checksum[];
  /** The series' present ones, by which the view corrects its frames. */
  corrections: Corrections;
  anatomy: StoredSeries | null;
}

async function baseOf({ base, series, corrections, anatomy }: MapTask, job: TaskJob): Promise<Volume> {
  if ('frameIndices' in base) return frameTasks.readFrames({ series, corrections, ...base }, job);
  const { grid, values } = await frameTasks.readAnatomy(anatomy ?? series);
  return { grid: { size: grid.size, voxelToRas: base.voxelToRas }, values };
}

async function written(files: string[], remark = '') {
  const { instances, patients } = await listOutgoing(files);
  return { instances, patient: patients[0], remark };
}

export const dicomTasks = {
  async exportMap(task: MapTask, job: TaskJob) {
    const { series, analysis, key, measure, form, display } = task;
    const map = await readMap(analysis, transaxialGrid(series.header.grid), key.methodId, key.measureId);
    const record = mapRecordSchema.parse(mapSidecar(analysis.plan, key.methodId, measure, task.checksums));
    const base = form === 'rgb' ? await baseOf(task, job) : map;
    const subject = subjectOf(series.header, task.identity);
    const { files, remark } = await writeMapSeries(
      task.folder,
      { subject, map, base, record, form, display },
      job,
    );
    return written(files, remark);
  },

  async exportRegions({
    series: { header },
    identity,
    folder,
    regions,
  }: Target & { regions: RegionRecord[] }) {
    const bytes = encodeSegmentation(subjectOf(header, identity), regions, transaxialGrid(header.grid));
    const file = join(folder, 'regions_seg.dcm');
    await writeTogether({}, async (stage) => writeFile(await stage(file), bytes));
    return written([file]);
  },

  echo,
  sendInstances: (input: { peer: Peer; instances: Outgoing[] }, job: TaskJob) =>
    send(input.peer, input.instances, job),
  findStudies: (input: { peer: Peer; query: StudyQuery }, job: TaskJob) =>
    findStudies(input.peer, input.query, job),
  findRemoteSeries: (input: { peer: Peer; studyUid: string }, job: TaskJob) =>
    findSeries(input.peer, input.studyUid, job),
  retrieve: ({ peer, ...retrieval }: Retrieval & { peer: Peer }, job: TaskJob) =>
    retrieve(peer, retrieval, job),
};
