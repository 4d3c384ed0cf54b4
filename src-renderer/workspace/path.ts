// Where an open scan stands. A step that has not run is run by a press, and one that has shows its evidence.
import { isPending } from '#shared/contract/ipc/fit-queue';
import type { Stage } from '#shared/contract/stages';
import { counted } from '#shared/text/format';
import { personName } from '#shared/text/people';
import ImportRecord from '../import/ImportRecord.svelte';
import { fitQueue } from '../library/fit-queue.svelte';
import FitQueueDialog from '../library/FitQueueDialog.svelte';
import { fileReport, signOff } from '../report/commands';
import HistoryDialog from '../report/HistoryDialog.svelte';
import type { ShownScan } from '../scene/shown-scan.svelte';
import { dialogs } from '../ui/dialogs.svelte';
import { formatMoment } from '../ui/format';
import { aligned } from './aligned-step';
import type { Places, Step } from './step';

function imported({ doc }: ShownScan): Step {
  const { header, frameCount } = doc.series;
  const hasWarning = [...header.problems, ...doc.timing.problems].some(({ severity }) => severity !== 'note');
  return {
    state: hasWarning ? 'doubtful' : 'done',
    text: `${header.format}, ${doc.timing.isStatic ? 'static' : counted(frameCount, 'frame')}`,
    press: () => dialogs.open(ImportRecord, { doc }),
  };
}

function regions({ doc }: ShownScan, places: Places): Step {
  const { sources } = doc;
  if (sources.busy) return { state: 'running', text: 'Placing them' };
  const count = doc.regions.list.filter(({ voxels }) => voxels.length).length;
  if (!count) {
    const hasFailed = !!(sources.job.error || sources.referenceJob.error);
    const press = () => sources.addAtlas();
    return hasFailed
      ? { state: 'failed', text: 'Try the atlas again', press }
      : { state: 'open', text: 'Lay the atlas', press };
  }
  const isDoubtful = sources.registrations.some(({ verdict }) => verdict !== 'good');
  return {
    state: isDoubtful ? 'doubtful' : 'done',
    text: isDoubtful ? 'Check the outlines' : counted(count, 'region'),
    press() {
      places.showOutlines();
      if (doc.results.list.length) places.dock('Table');
    },
  };
}

function fitted(scan: ShownScan, places: Places): Step {
  const { doc } = scan;
  const { job } = doc.results;
  const { selected } = scan.results;
  if (job.running) return { state: 'running', text: 'Fitting' };
  const queued = fitQueue.of(doc.id);
  const showQueue = () => dialogs.open(FitQueueDialog, {});
  if (queued && isPending(queued)) return { state: 'running', text: queued.protocolName, press: showQueue };

  if (selected && !doc.results.isOutdated(selected)) {
    const { length } = selected.warnings;
    const text = length ? counted(length, 'warning') : 'Checks passed';
    return { state: length ? 'doubtful' : 'done', text, press: () => places.dock('Quality checks') };
  }
  function fit() {
    places.panel('analysis');
    if (!doc.missing) void scan.fit(false);
  }
  if (doc.missingInput)
    return { state: 'open', text: doc.input === 'plasma' ? 'Needs blood' : 'Needs a reference', press: fit };
  if (doc.missing) return { state: 'open', text: 'Needs the resolution', press: fit };
  if (job.error) return { state: 'failed', text: 'Failed, try again', press: fit };
  if (selected) return { state: 'open', text: 'Inputs changed, fit again', press: fit };
  if (queued?.failure) return { state: 'failed', text: 'Failed in the queue', press: showQueue };
  return { state: 'open', text: 'Fit now', press: fit };
}

function reviewed(scan: ShownScan, places: Places): Step {
  const { doc } = scan;
  const { standing } = doc.reading;
  if (standing) {
    const result = doc.results.list.find(({ id }) => id === standing.analysisId);
    const isOutdated = !!result && doc.results.isOutdated(result);
    return {
      state: isOutdated ? 'doubtful' : 'done',
      text: isOutdated ? 'Changed since signing' : personName(standing.reader),
      press: () => places.panel('report'),
    };
  }
  if (!scan.results.selected) return { state: 'later', text: 'After the fit' };
  function press() {
    places.panel('report');
    signOff(scan);
  }
  return { state: 'open', text: 'Read and sign', press };
}

function sent(scan: ShownScan): Step {
  const { series, reading } = scan.doc;
  if (!reading.standing) return { state: 'later', text: 'After signing' };
  const { sentAt } = reading.standing;
  if (!sentAt) return { state: 'open', text: 'File the report', press: () => fileReport(scan) };
  return { state: 'done', text: formatMoment(sentAt), press: () => dialogs.open(HistoryDialog, { series }) };
}

export const STEPS: Record<Stage, (scan: ShownScan, places: Places) => Step> = {
  imported,
  aligned,
  regions,
  fitted,
  reviewed,
  sent,
};
