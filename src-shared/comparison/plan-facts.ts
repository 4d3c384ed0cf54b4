// What comparisons need to know of a fit. A fitted folder records it, and the library's results have it in their plan.
import type { SampledCurve } from '../acquisition/frames';
import { applyCorrections } from '../acquisition/timing';
import type { Plan } from '../contract/results';
import type { Region, SeriesHeader } from '../contract/scan';
import { regionsNamed } from '../kinetics/regional/region-names';

/** An autosampler gives far more samples than a curve's shape needs. */
const MOST_INPUT_SAMPLES = 600;

export const tracerOf = ({ acquisition }: SeriesHeader, { protocol }: Plan) =>
  applyCorrections(acquisition, protocol.edits.corrections).tracer;

export const ageOf = ({ acquisition }: SeriesHeader, { protocol }: Plan) =>
  applyCorrections(acquisition, protocol.edits.corrections).ageYears ?? null;

export const endMinOf = ({ setup }: Plan) =>
  setup.staticScan?.isTimed === false ? null : setup.frames.endMin.at(-1)!;

export function scanTimeOf({ acquisition: { timeZero }, dicom }: SeriesHeader): string | null {
  const date = timeZero?.date ?? dicom?.studyDate.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');
  if (!date) return null;
  return timeZero ? `${date}T${timeZero.time.slice(0, 8)}` : date;
}

export function inputCurveOf({ setup }: Plan): SampledCurve | null {
  const { plasma, reference, frames } = setup;
  if (setup.input === 'reference' || !plasma)
    return reference && { timeMin: frames.midMin, values: reference };
  const stride = Math.ceil(plasma.timeMin.length / MOST_INPUT_SAMPLES);
  const thinned = (values: readonly number[]) => values.filter((_, at) => at % stride === 0);
  return { timeMin: thinned(plasma.timeMin), values: thinned(plasma.values) };
}

/** A protocol's reference by name. One that no region answers to stays as it was written. */
export function referenceNamesOf(
  reference: readonly string[],
  regions: readonly Pick<Region, 'name' | 'label'>[],
): string[] {
  return reference.flatMap((text) => {
    const found = regionsNamed(regions, text);
    return found.length ? found.map(({ name }) => name) : [text];
  });
}
