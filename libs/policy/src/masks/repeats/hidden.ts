import type { Json } from '@bx/contract';
import type { MaskRule } from '../mask-rules.js';
import type { Place } from '../places.js';

/** Which item of which list in the record something is in. Zero for the record's own fields. */
export interface Origin {
  list: number;
  item: number;
}

export const OWN_FIELDS: Origin = { list: 0, item: 0 };

export interface Hidden {
  value: Json;
  rule: MaskRule;
  place: Place;
  origin: Origin;
}

export interface Suspects {
  hidden: Hidden[];
  texts: string[];
}
