// A cell in two languages has a tape for each, stored as one: `python:READINGS:TAPE~OTHER_TAPE`.

import type { Beside, Clock, Runtime } from '../sandbox.js';

const JOINT = /^(python|javascript):(\d+):([^~]*)~(.*)$/;
const BLANK: Clock = { readings: 0, tape: '' };

export function otherThan(runtime: Runtime): Runtime {
  return runtime === 'python' ? 'javascript' : 'python';
}

export function besideOf(runtime: Runtime, { readings, tape } = BLANK, printed?: string): Beside {
  return { readings, prefix: `${runtime}:${readings}:${tape}~`, printed };
}

/** Even with no reading on it, it tells a replay that the cell was allowed to cross. */
export function joinTapes({ readings, prefix }: Beside, own = BLANK): Clock {
  return { readings: Math.max(1, readings + own.readings), tape: prefix + own.tape };
}

/** Nothing if the cell has used one language alone. */
export function splitTapes({ readings, tape } = BLANK): Record<Runtime, Clock> | undefined {
  const [, runtime, count, first = '', rest = ''] = JOINT.exec(tape) ?? [];
  if (!runtime) return undefined;
  const named = { readings: Number(count), tape: first };
  const other = { readings: Math.max(0, readings - named.readings), tape: rest };
  return runtime === 'python'
    ? { python: named, javascript: other }
    : { python: other, javascript: named };
}
