import { TEMPLATE_GRID } from '../atlas/atlas';
import type { JobOptions } from '../contract/job';
import { InputError } from '../contract/problem';
import type { Measure } from '../contract/results';
import { sameGrid } from '../imaging/grid';
import { withoutImplausible } from './aligned-maps';
import type { GroupScan } from './analyse-group';
import { RunningMoments } from './running-moments';

async function templateValues({ title, result }: GroupScan, measure: Measure, { signal }: JobOptions) {
  signal?.throwIfAborted();
  const map = await result.readTemplateMap(measure.id, { signal });
  if (map && !sameGrid(map.grid, TEMPLATE_GRID))
    throw new InputError(`The map of ${title} is not on the template's grid.`);
  return map && withoutImplausible(map, measure).values;
}

/** The mean of one participant's maps. */
async function participantValues(scans: readonly GroupScan[], measure: Measure, job: JobOptions) {
  if (scans.length === 1) return templateValues(scans[0], measure, job);
  let moments: RunningMoments | undefined;
  for (const scan of scans) {
    const values = await templateValues(scan, measure, job);
    if (!values) continue;
    moments ??= new RunningMoments(TEMPLATE_GRID);
    moments.add(values);
  }
  return moments?.maps().mean.values ?? null;
}

/**
 * A group's mean and SD in template space, where at least half of its participants have an estimate, and their
 * count. One map is read at a time. `unplaced` are the participants who have none; if all, the maps are null.
 */
export async function groupMaps(
  group: { name: string; participants: readonly string[] },
  scans: readonly GroupScan[],
  measure: Measure,
  job: JobOptions,
) {
  const moments = new RunningMoments(TEMPLATE_GRID);
  const unplaced: string[] = [];
  for (const [done, id] of group.participants.entries()) {
    job.onProgress?.(`Averaging the maps of ${group.name}`, done / group.participants.length);
    const own = scans.filter(({ participant }) => participant === id);
    const values = await participantValues(own, measure, job);
    if (values) moments.add(values);
    else unplaced.push(id);
  }
  const placedCount = group.participants.length - unplaced.length;
  return { maps: placedCount ? moments.maps(placedCount / 2) : null, unplaced };
}
