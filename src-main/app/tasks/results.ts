import type { StoredAnalysis } from '#main/library/analyses';
import { readPackedMap } from '#main/library/map-files';

export const resultTasks = {
  readMap: (input: { analysis: StoredAnalysis; methodId: string; measureId: string }) =>
    readPackedMap(input.analysis, input.methodId, input.measureId),
};
