import { readCalibration, type Calibration } from '#shared/contract/stored/calibration';
import type { Database } from './database';

/** A result holds its own copy of the calibration that it used, so changing one here changes no result. */
export class CalibrationStore {
  constructor(private readonly db: Database) {}

  list(): Calibration[] {
    return this.db
      .prepare<[], { calibration: string }>(
        'SELECT calibration FROM calibrations ORDER BY name COLLATE NOCASE',
      )
      .all()
      .map(({ calibration }) => readCalibration(calibration));
  }

  save(calibration: Calibration): void {
    const { name, tracer } = calibration;
    this.db
      .prepare('REPLACE INTO calibrations VALUES (?, ?, ?)')
      .run(name, tracer, JSON.stringify(calibration));
  }

  remove(name: string, tracer: string): void {
    this.db.prepare('DELETE FROM calibrations WHERE name = ? AND tracer = ?').run(name, tracer);
  }
}
