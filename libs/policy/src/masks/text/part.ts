import type { Json } from '@bx/contract';
import type { MaskRule, MaskRules } from '../mask-rules.js';

/** A stretch of a text: a masked field's value, syntax that is not to be read again, or data. */
export type Part = { start: number; end: number } & (
  | { rule: MaskRule }
  | { isSyntax: true }
  | { json: Json }
  | { rows: string[][]; print: (rows: string[][]) => string }
);

/** What a reader says of a text that holds a masked field in a form that it cannot take apart. */
export const UNCLEAR = 'unclear';

/** Finds one format's parts, in order and without overlaps. */
export type Reader = (text: string, rules: MaskRules) => Part[] | typeof UNCLEAR;
