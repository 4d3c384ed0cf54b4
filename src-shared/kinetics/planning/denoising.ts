import { InputError, type Problem } from '../../contract/problem';
import type { Protocol } from '../../contract/protocol';
import type { Choice, FitSetup } from '../../contract/results';
import { MOST_VOXELS_TO_DENOISE } from '../../restoration/denoising/box';
import { LEAST_FRAMES_TO_DENOISE } from '../../restoration/denoising/temporal-basis';
import { counted } from '../../text/format';
import type { Method } from '../methods/method';
import { defaultMethod } from '../methods/registry';
import { automaticChoice, givenChoice } from './choices';

const TITLE = 'Denoising';
const VALUE = 'denoised in space and time';
const WHAT = 'Only the maps are made from the denoised scan.';

/** Whether a protocol asks for denoising, where the methods are those that it comes to. */
export const asksToDenoise = ({ denoise, methods: named }: Protocol, isUsualMethod: boolean) =>
  denoise === 'auto' ? !named.length && isUsualMethod : denoise === 'on';

/** What keeps a scan from being denoised, if anything. */
export function obstacleToDenoising({ frames }: FitSetup, boxVoxelCount: number): string | null {
  const frameCount = frames.midMin.length;
  if (frameCount < LEAST_FRAMES_TO_DENOISE)
    return `it takes ${LEAST_FRAMES_TO_DENOISE} frames to tell noise from kinetics, and the fit has ${counted(frameCount, 'frame')}`;
  if (boxVoxelCount > MOST_VOXELS_TO_DENOISE)
    return `the box around its activity holds ${counted(boxVoxelCount, 'voxel')}, and the limit is ${counted(MOST_VOXELS_TO_DENOISE, 'voxel')}`;
  return null;
}

interface Denoising {
  rule: 'on' | 'off';
  choices: Choice[];
  problems: Problem[];
}

const NONE: Denoising = { rule: 'off', choices: [], problems: [] };

/** Settles a protocol's `denoise`. `boxVoxelCount` is left out for a table, which has no voxels. */
export function settleDenoising(
  requested: Protocol,
  methods: Method[],
  setup: FitSetup,
  boxVoxelCount?: number,
): Denoising {
  const isUsual = methods.includes(defaultMethod(setup.input));
  const hasMaps =
    boxVoxelCount !== undefined &&
    requested.pvc !== 'gtm' &&
    methods.some(({ regionalOnly }) => !regionalOnly);
  if (!asksToDenoise(requested, isUsual)) return NONE;
  const isAutomatic = requested.denoise === 'auto';
  if (!hasMaps) {
    const message = 'Nothing was denoised: that is for maps, and this fit makes none.';
    return isAutomatic ? NONE : { ...NONE, problems: [{ severity: 'note', code: 'not-denoised', message }] };
  }
  const obstacle = obstacleToDenoising(setup, boxVoxelCount);
  if (obstacle && !isAutomatic)
    throw new InputError(`The scan cannot be denoised: ${obstacle}.`, {
      code: 'cannot-denoise',
      remedy: { id: 'do-not-denoise' },
    });
  if (obstacle) {
    const message = `The scan was not denoised: ${obstacle}.`;
    return { ...NONE, problems: [{ severity: 'warning', code: 'not-denoised', message }] };
  }
  const choice = isAutomatic
    ? automaticChoice('denoising', TITLE, VALUE, '', `It is part of the recommended analysis. ${WHAT}`)
    : { ...givenChoice('denoising', TITLE, VALUE, ''), evidence: WHAT };
  return { rule: 'on', choices: [choice], problems: [] };
}
