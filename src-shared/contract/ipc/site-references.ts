import { storedCalibration, type Calibration } from '../stored/calibration';
import { call, id, returns, userText } from './call';

/** What a site keeps to judge its scans by. */
export const siteReferenceCalls = {
  'calibrations.list': call({}, returns<Calibration[]>()),
  /** It replaces one of the same name and tracer. */
  'calibrations.save': call({ calibration: storedCalibration }),
  'calibrations.delete': call({ name: userText, tracer: userText }),
  'calibrations.readFile': call({ token: id }, returns<Calibration>()),
  /** Answers with the file's name, or null if the user cancels. */
  'calibrations.writeFile': call({ calibration: storedCalibration }, returns<string | null>()),
};
