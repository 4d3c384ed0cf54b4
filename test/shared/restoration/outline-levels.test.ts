import { expect, test } from 'vitest';
import { Levels } from '#shared/restoration/outlines/levels';
import { centredGrid } from '#test/support/heads';

const ROLES = { count: 3, unlabelled: 0, whiteMatter: 1, cortex: 2 };

test('what has no label stays cold amid the cortex, and may be hot away from it', () => {
  const grid = centredGrid([60, 12, 12], 2);
  // The first third is cortex with sulci, and the rest lies outside the brain.
  const owners = Uint8Array.from({ length: 60 * 12 * 12 }, (_, v) => (v % 60 < 20 && v % 4 ? 2 : 0));
  const values = new Float32Array(owners.length).fill(1.5);
  const levels = new Levels({ grid, values }, owners, ROLES);
  levels.adjust(owners, new Float32Array(owners.length));
  const [inSulcus, outside] = [8, 55];
  expect(levels.at(inSulcus, ROLES.unlabelled)).toBeCloseTo(0.35);
  expect(levels.at(inSulcus, ROLES.cortex)).toBe(1.5);
  expect(levels.at(outside, ROLES.unlabelled)).toBe(1.5);
});
