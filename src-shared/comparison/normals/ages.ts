import { InputError } from '../../contract/problem';
import { cellsFor, findColumn, type Participants } from '../participants';

const OLDEST_YEARS = 120;

/** A participant's age in years. Undefined where the table does not give it. */
export function ageAmong(participants: Participants, id: string): number | undefined {
  if (!findColumn(participants, 'age')) return undefined;
  const [cell] = cellsFor(participants, 'age', [id]);
  if (!cell) return undefined;
  // BIDS writes 89+ for anybody older, whom an exact age could identify.
  const years = Number(cell.replace(/^89\+$/, '89'));
  if (years >= 0 && years <= OLDEST_YEARS) return years;
  throw new InputError(
    `The age of participant ${id} is "${cell}". Give it in years, from 0 to ${OLDEST_YEARS}.`,
  );
}
