// The content items of a structured report (PS3.3 C.17.3), each by its value type.
import { decimal, type Dataset } from '../encode';
import type { code } from './composite';

export type Code = ReturnType<typeof code>;
type Relationship = 'CONTAINS' | 'HAS CONCEPT MOD' | 'HAS OBS CONTEXT' | 'HAS ACQ CONTEXT';

const item = (relationship: Relationship, type: string, name: Code, children: Dataset[] = []) => ({
  RelationshipType: relationship,
  ValueType: type,
  ConceptNameCodeSequence: name,
  ...(children.length && { ContentSequence: children }),
});

export const container = (name: Code, children: Dataset[], templateId?: string) => ({
  ...item('CONTAINS', 'CONTAINER', name, children),
  ContinuityOfContent: 'SEPARATE',
  ...(templateId && {
    ContentTemplateSequence: [{ MappingResource: 'DCMR', TemplateIdentifier: templateId }],
  }),
});

export const coded = (relationship: Relationship, name: Code, value: Code, children?: Dataset[]) => ({
  ...item(relationship, 'CODE', name, children),
  ConceptCodeSequence: value,
});

/** A text value may break lines, as CR LF, and can hold no other control code. */
export const text = (relationship: Relationship, name: Code, value: string) => ({
  ...item(relationship, 'TEXT', name),
  TextValue: value
    .split(/\r\n?|\n/)
    .map((line) => line.replace(/\p{Cc}/gu, ' '))
    .join('\r\n'),
});

export const uid = (name: Code, value: string) => ({
  ...item('HAS OBS CONTEXT', 'UIDREF', name),
  UID: value,
});

export const person = (name: Code, value: string) => ({
  ...item('HAS OBS CONTEXT', 'PNAME', name),
  PersonName: value,
});

/** A value that is not known gives no item. */
export function numeric(name: Code, value: number | undefined, unit: Code, modifiers?: Dataset[]): Dataset[] {
  if (value === undefined || !Number.isFinite(value)) return [];
  const measured = { NumericValue: decimal(value), MeasurementUnitsCodeSequence: unit };
  return [{ ...item('CONTAINS', 'NUM', name, modifiers), MeasuredValueSequence: [measured] }];
}

export const image = (reference: Dataset) => ({
  RelationshipType: 'CONTAINS',
  ValueType: 'IMAGE',
  ReferencedSOPSequence: [reference],
});
