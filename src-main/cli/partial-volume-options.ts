import { InvalidArgumentError, type Command } from 'commander';
import { readPresets } from '#main/formats/presets';
import { PSF_RANGE_MM, psfSchema, type Psf } from '#shared/contract/partial-volume';
import { InputError } from '#shared/contract/problem';
import { protocolSchema, type Protocol } from '#shared/contract/protocol';
import { listed } from '#shared/text/format';
import { oneOf } from './blood-options';
import { commaList, numberOrWord } from './parsers';

export interface PartialVolumeFlags {
  pvc?: Protocol['pvc'];
  psf?: Psf;
}

function pointSpread(text: string): Psf {
  const widths = commaList(text).map(numberOrWord);
  const given = psfSchema.safeParse(widths.length === 1 ? widths[0] : widths).data;
  if (given) return given;
  const { scanners } = readPresets();
  const names = Object.keys(scanners);
  const name = names.find((known) => known.toLowerCase() === text.trim().toLowerCase());
  if (name) return scanners[name].psfMm;
  const ofSite = names.length ? `, or one of the site's scanners: ${listed(names)}` : '';
  throw new InvalidArgumentError(
    `It must be one width from ${PSF_RANGE_MM.min} to ${PSF_RANGE_MM.max} mm, or three as in 4.5,4.5,5${ofSite}.`,
  );
}

export const addPartialVolumeOptions = (command: Command) =>
  command
    .addOption(
      oneOf(
        '--pvc <method>',
        'correct partial volume: gtm for regions, rbv for maps too',
        protocolSchema.shape.pvc,
      ),
    )
    .option(
      '--psf <mm|x,y,z|scanner>',
      "the images' resolution (FWHM), or a scanner of the site's presets",
      pointSpread,
    );

/** The options, over a protocol's settings. */
export function partialVolumeOf({ pvc, psf }: PartialVolumeFlags, base: Pick<Protocol, 'pvc' | 'psfMm'>) {
  const settings = { pvc: pvc ?? base.pvc, psfMm: psf ?? base.psfMm };
  if (psf && settings.pvc === 'none')
    throw new InputError('--psf corrects nothing by itself. Add --pvc gtm or --pvc rbv.');
  return settings;
}
