import { basename } from 'node:path';
import { jsonText, readJson } from '#main/formats/files/text-file';
import type { siteReferenceCalls } from '#shared/contract/ipc/site-references';
import { parseCalibration } from '#shared/contract/stored/calibration';
import type { Context, Handlers } from '../context';

export function siteReferenceHandlers({ library, files }: Context): Handlers<typeof siteReferenceCalls> {
  return {
    'calibrations.list': () => library.calibrations.list(),
    'calibrations.save': ({ calibration }) => library.calibrations.save(calibration),
    'calibrations.delete': ({ name, tracer }) => library.calibrations.remove(name, tracer),

    async 'calibrations.readFile'({ token }) {
      const path = files.pathOf(token);
      return parseCalibration(await readJson(path), basename(path));
    },

    'calibrations.writeFile': ({ calibration }) =>
      files.save(
        `${calibration.name}_${calibration.tracer}`,
        { name: 'Calibration', extensions: ['json'] },
        () => jsonText(calibration),
      ),
  };
}
