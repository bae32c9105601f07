import { BxError } from '../../contract/src/basics.js';

/** A template tag that keeps each value within its own segment of the path. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map(segment));
}

function segment(value: string | number): string {
  // A URL has no way to spell these: it would name another route.
  if (value === '' || value === '.' || value === '..') {
    throw new BxError('invalid_request', `"${value}" cannot be a name or an id.`);
  }
  return encodeURIComponent(value);
}
