import { z } from 'zod';
import type { Problem } from '../problem';
import { storedCalibration, type Calibration } from '../stored/calibration';
import type { NormalsDescription } from '../stored/normal-database';
import { call, id, returns, userText } from './call';
import type { Attachments } from './records';

export interface KeptNormals {
  id: string;
  description: NormalsDescription;
}

/** A ticked scan, as a normal database would take it. */
export interface ControlScan {
  seriesId: string;
  /** Of its newest result. Empty if it has none. */
  methodIds: string[];
  ageYears: number | null;
}

const kept = z.strictObject({ id: z.string().length(64), name: userText });

/** What a site keeps to judge its scans by. */
export const siteReferenceCalls = {
  'calibrations.list': call({}, returns<Calibration[]>()),
  /** It replaces one of the same name and tracer. */
  'calibrations.save': call({ calibration: storedCalibration }),
  'calibrations.delete': call({ name: userText, tracer: userText }),
  'calibrations.readFile': call({ token: id }, returns<Calibration>()),
  /** Answers with the file's name, or null if the user cancels. */
  'calibrations.writeFile': call({ calibration: storedCalibration }, returns<string | null>()),

  'normals.list': call({}, returns<KeptNormals[]>()),
  'normals.controls': call({ seriesIds: z.array(id) }, returns<ControlScan[]>()),
  /** From each scan's newest result. It is kept in the library. */
  'normals.build': call(
    {
      name: userText.min(1),
      methodId: userText,
      usesAge: z.boolean(),
      controls: z.array(z.strictObject({ seriesId: id, ageYears: z.number().min(0).max(120).nullable() })),
    },
    returns<KeptNormals & { problems: Problem[] }>(),
  ),
  'normals.readFile': call({ token: id }, returns<KeptNormals>()),
  /** Answers with the file's name, or null if the user cancels. */
  'normals.save': call({ normals: kept, as: z.enum(['database', 'report']) }, returns<string | null>()),
  'normals.delete': call({ normals: kept }),
  /** Sets a scan's next fits against a database, or against none. */
  'normals.choose': call({ seriesId: id, normals: kept.optional() }, returns<Attachments>()),
};
