import type { Command } from 'commander';
import { percent, rounded } from '#shared/text/format';
import { methodById } from '#shared/kinetics/methods/registry';
import type { Advice, Candidate } from '#shared/trust/advice';
import { withPool } from '#main/analysis/threads/pool';
import { adviseOnFiles } from '#main/operations/analyse';
import { jsonText } from '#main/formats/files/text-file';
import { addImageInputOptions, addProtocolOptions, requestOf, type ProtocolFlags } from '../protocol-options';
import { addScanOptions, locationOf, type ScanFlags } from '../scan-options';
import { aligned, progressReporter } from '../terminal';

const nameOf = ({ methodId, denoised }: Candidate) => (denoised ? `${methodId} --denoise` : methodId);

function describe({ measureId, noiseLevel, correlationMm, basis, modelWarning, ranking }: Advice): string {
  const rows = ranking.map(({ methodId, denoised, bias, cv, rmse, failed }) => [
    nameOf({ methodId, denoised }),
    ...[bias, cv, rmse, failed].map((share) => `${(100 * share).toFixed(1)}%`.padStart(6)),
    methodById(methodId).comparisonOnly ? 'for comparison' : '',
  ]);
  const correlation = correlationMm
    ? `correlated over ${rounded(correlationMm, 2)} mm`
    : 'independent from voxel to voxel';
  return [
    `Noise: ${percent(noiseLevel)} in a voxel and frame, ${correlation}.`,
    `Error of ${measureId} in a voxel, from ${basis}:\n`,
    aligned([
      ['method', ...['bias', 'CV', 'RMSE', 'failed'].map((heading) => heading.padStart(6)), ''],
      ...rows,
    ]),
    `\nLowest RMSE: ${nameOf(ranking[0])}. For regional means, where scatter averages out, bias matters more.\n`,
    ...(modelWarning ? [`${modelWarning}\n`] : []),
  ].join('\n');
}

export function define(command: Command): void {
  command
    .description('rank the methods by their bias and noise on this scan, with and without denoising')
    .option('--json', 'print JSON');
  addScanOptions(addProtocolOptions(addImageInputOptions(command))).action(
    (path: string, flags: ProtocolFlags & ScanFlags & { json?: boolean }) =>
      withPool(flags.threads, async (pool) => {
        const job = { onProgress: progressReporter() };
        const request = await requestOf(flags);
        const location = locationOf(path, flags, request.protocol.edits.corrections);
        const advice = await adviseOnFiles(pool, location, request, job);
        process.stdout.write(flags.json ? jsonText(advice) : describe(advice));
      }),
  );
}
