import sameJson from 'fast-deep-equal';
import { protocolSchema, type PlasmaSettings } from './protocol';

/** The plasma settings that choose a model. All others say what the samples are, and so are part of the data. */
export const PLASMA_MODELS = [
  'parentModel',
  'delaySec',
  'inputModel',
  'bloodVolume',
  'outliers',
  'lumpedConstant',
];

const DEFAULTS = protocolSchema.parse({}).plasma;

/** What has been said of the samples beyond the defaults, such as their unit or that they have decayed. */
export function statedOfSamples(plasma: PlasmaSettings): Partial<PlasmaSettings> {
  const keys = Object.keys(plasma) as (keyof PlasmaSettings)[];
  const stated = keys.filter((key) => !PLASMA_MODELS.includes(key) && !sameJson(plasma[key], DEFAULTS[key]));
  return Object.fromEntries(stated.map((key) => [key, plasma[key]]));
}
