import { mappedMeasures } from '../comparison/normals/z-measure';
import type { ShownMap } from '../contract/reading';
import type { Measure, Plan } from '../contract/results';

/** The measure that a report leads with: the one on screen, or else the first method's main one. */
export function leadingMeasure(plan: Plan, shown?: ShownMap): { methodId: string; measure: Measure } {
  const methodId = plan.protocol.methods.find((id) => id === shown?.methodId) ?? plan.protocol.methods[0];
  const measures = mappedMeasures(plan, methodId);
  return { methodId, measure: measures.find(({ id }) => id === shown?.map?.measureId) ?? measures[0] };
}
