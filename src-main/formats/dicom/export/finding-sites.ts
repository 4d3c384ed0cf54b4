// Where a region lies, in SNOMED CT: the concepts of CID 7140 and 7153 that its name gives for certain.
import { sideOf } from '#shared/kinetics/regional/region-names';
import type { Dataset } from '../encode';
import { code } from './composite';
import { coded } from './sr-items';

/** By a name without its side, in the spellings of the atlas and FreeSurfer. */
const SITES = new Map(
  Object.entries({
    caudate: code('11000004', 'SCT', 'Caudate nucleus'),
    putamen: code('89278009', 'SCT', 'Putamen'),
    pallidum: code('14738005', 'SCT', 'Globus pallidus'),
    'accumbens area': code('427667007', 'SCT', 'Nucleus accumbens'),
    striatum: code('31428008', 'SCT', 'Corpus striatum'),
    thalamus: code('42695009', 'SCT', 'Thalamus'),
    hippocampus: code('5366008', 'SCT', 'Hippocampus'),
    amygdala: code('4958002', 'SCT', 'Amygdala'),
    'brain stem': code('119238007', 'SCT', 'Brain stem'),
    cerebellum: code('113305005', 'SCT', 'Cerebellum'),
    'whole cerebellum': code('113305005', 'SCT', 'Cerebellum'),
    'cerebellum cortex': code('25991003', 'SCT', 'Cerebellar Cortex'),
    'cerebral white matter': code('68523003', 'SCT', 'Cerebral White Matter'),
    'cerebral cortex': code('40146001', 'SCT', 'Cerebral cortex'),
    frontal: code('83251001', 'SCT', 'Frontal lobe'),
    parietal: code('16630005', 'SCT', 'Parietal lobe'),
    temporal: code('78277001', 'SCT', 'Temporal lobe'),
    occipital: code('31065004', 'SCT', 'Occipital lobe'),
    insula: code('36169008', 'SCT', 'Insula'),
  }),
);

const SIDES = { left: code('7771000', 'SCT', 'Left'), right: code('24028007', 'SCT', 'Right') };

/** None for a name that is not known: a drawn region may be a vessel, or lie outside the brain. */
export function findingSite(regionName: string): Dataset[] {
  const sided = sideOf(regionName);
  const name = sided?.rest ?? regionName.toLowerCase().replace(/[_-]/g, ' ');
  const site = SITES.get(name.startsWith('ctx ') ? 'cerebral cortex' : name);
  if (!site) return [];
  const side = sided
    ? [coded('HAS CONCEPT MOD', code('272741003', 'SCT', 'Laterality'), SIDES[sided.side])]
    : [];
  return [coded('HAS CONCEPT MOD', code('363698007', 'SCT', 'Finding Site'), site, side)];
}
