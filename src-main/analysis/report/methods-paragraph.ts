import type { Plan } from '#shared/contract/results';
import { counted, listed, rounded } from '#shared/format';
import { measuresOf } from '#shared/kinetics/estimator';
import { methodById } from '#shared/kinetics/methods/registry';
import { valuesUsed } from '#shared/kinetics/result-tables';
import { version } from '../../../package.json';

function inputSentence({ protocol, setup, plasmaSteps }: Plan): string {
  if (setup.input === 'reference') {
    const source = protocol.reference.length
      ? `the mean curve of ${listed(protocol.reference)}`
      : 'a curve given as a table';
    return `The reference input was ${source}.`;
  }
  return `The input was the parent tracer in arterial plasma (steps: ${plasmaSteps.map(({ title }) => title.toLowerCase()).join('; ')}).`;
}

function methodSentence(plan: Plan, methodId: string): string {
  const { title, citation, parameters, defaultWeights, regionalOnly } = methodById(methodId);
  const { setup } = plan;
  const { k2ref, tstarMin } = valuesUsed(plan, methodId);
  const details = [
    `${setup.weights === 'default' || methodId === 'suvr' ? defaultWeights : setup.weights} weights`,
    ...(k2ref === null ? [] : [`k2′ = ${rounded(k2ref)}/min`]),
    ...(tstarMin === null ? [] : [`frames from ${rounded(tstarMin)} min`]),
    ...parameters.map((parameter) =>
      `${parameter.title.toLowerCase()} ${setup.settings[parameter.key]} ${parameter.unit}`.trim(),
    ),
  ];
  const source = `${citation.split(' ')[0]} ${citation.slice(-5, -1)}`;
  return `${measuresOf(setup, methodId)[0].id} was estimated ${regionalOnly ? 'in each region' : 'in each voxel'} with the method “${title}” (${source}; ${details.join(', ')}).`;
}

/** What was done, as a paper's methods section would say it. */
export function methodsParagraph(plan: Plan): string {
  const { protocol, setup } = plan;
  const { startMin, endMin } = setup.frames;
  const excluded = protocol.excludeFrames.length
    ? `, leaving out frames ${listed(protocol.excludeFrames, Infinity)}`
    : '';
  return [
    `The dynamic PET scan was analysed with Voxkin ${version}, using ${counted(startMin.length, 'frame')} from ${rounded(startMin[0])} to ${rounded(endMin.at(-1)!)} min after injection${excluded}, corrected for decay.`,
    inputSentence(plan),
    ...protocol.methods.map((id) => methodSentence(plan, id)),
    ...(setup.uncertainty
      ? ['Standard errors came from a bootstrap of the frame residuals, with the input taken as exact.']
      : []),
  ].join(' ');
}
