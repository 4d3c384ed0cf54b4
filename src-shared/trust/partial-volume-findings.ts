import { GROUPS } from '../atlas/groups';
import { isCortex, labelsOf } from '../atlas/structures';
import type { Problem } from '../contract/problem';
import type { Protocol } from '../contract/protocol';
import { atlasRouteOf } from '../contract/registration';
import type { Plan } from '../contract/results';
import type { Region } from '../contract/scan';
import { medianOf } from '../numerics/statistics';
import { listed, percent } from '../text/format';

/** Labels of a whole brain cover more of a head's mask than this. */
const LEAST_SHARE_LABELLED = 0.25;

/** The atlas draws these too roughly for a correction, whose value rests on the outline. */
const ROUGH_NUCLEI = labelsOf('Accumbens-area', 'Pallidum', 'Amygdala');
/** And without a T1 image, these and the cortex. */
const ROUGH_WITHOUT_ANATOMY = labelsOf('Hippocampus', 'Brain-Stem');

const WHITE_MATTER = labelsOf('Cerebral-White-Matter');
const MOST_CORTEX_OVER_WHITE = 2;
const LATE_FRAMES = 3;

const lacksAnatomy = ({ registrations }: Plan) => atlasRouteOf(registrations) === 'atlas-on-scan';

/** The structures that one of the atlas's regions or groups is made of. A region keeps its number when it is renamed. */
const structuresOf = ({ name, label }: Region) =>
  label === null ? (GROUPS.find((group) => group.name === name)?.labels ?? []) : [label];

const liesAllIn = (region: Region, isWanted: (label: number) => boolean) =>
  structuresOf(region).length > 0 && structuresOf(region).every(isWanted);

/** Whether the cortex ends the scan so far above the white matter that a little of one spoils the other. */
function isWhiteMatterSwamped({ regionCurves }: Plan, fromAtlas: readonly Region[]): boolean {
  function lateLevelOf(isWanted: (label: number) => boolean): number {
    const names = fromAtlas.filter(({ label }) => label !== null && isWanted(label)).map(({ name }) => name);
    const curves = regionCurves.filter(({ name }) => names.includes(name));
    return medianOf(curves.flatMap(({ values }) => values.slice(-LATE_FRAMES)));
  }
  return (
    lateLevelOf(isCortex) > MOST_CORTEX_OVER_WHITE * lateLevelOf((label) => WHITE_MATTER.includes(label))
  );
}

/** Of the regions that came from the atlas, the names of those whose corrected values can be over 10% off. */
export function roughlyOutlined(plan: Plan, fromAtlas: readonly Region[]): string[] {
  const isRough = (label: number) =>
    ROUGH_NUCLEI.includes(label) ||
    (lacksAnatomy(plan) && (isCortex(label) || ROUGH_WITHOUT_ANATOMY.includes(label)));
  // White matter goes by its number: the centrum semiovale has none, and is kept clear of the cortex.
  const roughWhite = lacksAnatomy(plan) || isWhiteMatterSwamped(plan, fromAtlas) ? WHITE_MATTER : [];
  return fromAtlas
    .filter((region) => liesAllIn(region, isRough) || roughWhite.includes(region.label ?? 0))
    .map(({ name }) => name);
}

/** What a corrected result rests on. `shareLabelled` is the regions' volume over that of the head and the regions. */
export function partialVolumeFindings(
  plan: Plan,
  fromAtlas: readonly Region[],
  shareLabelled: number,
): Problem[] {
  const findings: Problem[] = [];
  if (plan.protocol.pvc === 'gtm') {
    const message =
      'GTM corrects the regions’ curves and no voxel, so there are no maps. RBV gives the same curves, and maps.';
    findings.push({ severity: 'note', code: 'pvc-regions-only', message });
  }
  if (shareLabelled < LEAST_SHARE_LABELLED) {
    const message = `The regions cover ${percent(shareLabelled)} of the head, so the partial-volume correction takes what lies around each as uniform. That is sound only for regions that follow a structure’s whole outline; labels of the whole brain do better.`;
    findings.push({ severity: 'warning', code: 'pvc-few-labels', message });
  }
  if (lacksAnatomy(plan) && fromAtlas.some((region) => liesAllIn(region, isCortex))) {
    const message = `The atlas was fitted to the scan alone, so it does not show this person’s folds or atrophy. ${
      plan.hasFittedOutlines
        ? 'The partial-volume correction takes the cortex to be as thick as a healthy adult’s. It can be 10% off, and a thinned one reads lower'
        : 'The partial-volume correction cannot allow for them, so the cortex can read a quarter too low'
    }, in tables and maps. Add a T1 image.`;
    findings.push({ severity: 'warning', code: 'pvc-without-anatomy', message });
  }
  if (fromAtlas.length) {
    const outlines = plan.hasFittedOutlines
      ? 'The atlas’s outlines were fitted to the scan’s edges, which rests on the resolution being right. Corrected values of its regions can still be 5 to 10% off, or 15% in a static scan.'
      : 'The atlas’s outlines are not exactly this person’s, so corrected values of its regions can be 10% off.';
    const message = `${outlines} Regions that can be further off, such as the accumbens and pallidum, are marked unreliable. This person’s own labels do better.`;
    findings.push({ severity: 'warning', code: 'pvc-atlas-outlines', message });
  }
  return findings;
}

/** `edited` are those of the atlas's regions that the user has changed. */
export function editedOutlineFindings({ hasFittedOutlines }: Plan, edited: readonly Region[]): Problem[] {
  if (!hasFittedOutlines || !edited.length) return [];
  const message = `Edited regions keep your outline, while the others' were fitted to the scan: ${listed(edited.map(({ name }) => name))}. That alone can set a region 5 to 10% apart from the one on its other side.`;
  return [{ severity: 'warning', code: 'pvc-edited-outlines', message }];
}

export function tableCorrectionFindings({ pvc }: Protocol): Problem[] {
  const message =
    'The protocol’s partial-volume correction needs the image. The table’s curves are fitted as they are.';
  return pvc === 'none' ? [] : [{ severity: 'warning', code: 'pvc-not-applied', message }];
}
