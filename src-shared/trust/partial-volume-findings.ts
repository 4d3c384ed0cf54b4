import type { Problem } from '../contract/problem';
import type { Protocol } from '../contract/protocol';
import type { Plan } from '../contract/results';
import { percent } from '../text/format';

/** Labels of a whole brain cover more of a head's mask than this. */
const LEAST_SHARE_LABELLED = 0.25;

/** What a corrected result rests on. `shareLabelled` is the regions' volume over that of the head and the regions. */
export function partialVolumeFindings(
  { protocol, registrations = [] }: Plan,
  shareLabelled: number,
): Problem[] {
  const findings: Problem[] = [];
  if (protocol.pvc === 'gtm') {
    const message =
      'GTM corrects the regions’ curves and no voxel, so there are no maps. RBV gives the same curves, and maps.';
    findings.push({ severity: 'note', code: 'pvc-regions-only', message });
  }
  if (shareLabelled < LEAST_SHARE_LABELLED) {
    const message = `The regions cover ${percent(shareLabelled)} of the head, so the partial-volume correction takes what lies around each as uniform. That is sound only for regions that follow a structure’s whole outline; labels of the whole brain do better.`;
    findings.push({ severity: 'warning', code: 'pvc-few-labels', message });
  }
  if (registrations.some(({ kind }) => kind === 'atlas-on-scan')) {
    const message =
      'The atlas was fitted to the scan alone, so it does not show this person’s folds or atrophy, and the partial-volume correction cannot allow for them. Add a T1 image.';
    findings.push({ severity: 'warning', code: 'pvc-without-anatomy', message });
  }
  return findings;
}

export function tableCorrectionFindings({ pvc }: Protocol): Problem[] {
  const message =
    'The protocol’s partial-volume correction needs the image. The table’s curves are fitted as they are.';
  return pvc === 'none' ? [] : [{ severity: 'warning', code: 'pvc-not-applied', message }];
}
