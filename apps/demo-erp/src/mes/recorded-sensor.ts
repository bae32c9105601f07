import type { Table } from '../tables/table.js';
import { MAX_BLOCK_READINGS, type Sensor } from './sensor.js';

interface Run {
  startMs: number;
  intervalMs: number;
  values: number[];
}

/** A table with the columns `timestamp` and `value` is a sensor. Times without a zone are UTC. */
export function recordedSensor({ columns }: Table): Sensor | undefined {
  const times = columns.find(({ name, type }) => name === 'timestamp' && type === 'datetime');
  const readings = columns.find(
    ({ name, type }) => name === 'value' && /number|integer/.test(type),
  );
  if (!times || !readings) return undefined;

  const runs: Run[] = [];
  for (const [row, time] of times.values.entries()) {
    const value = readings.values[row];
    if (time && value) append(runs, toMilliseconds(time), Number(value));
  }
  return runs.map(({ values, ...run }) => ({ ...run, count: values.length, values: () => values }));
}

/** A gap, or a clock that was set back, starts a new run. */
function append(runs: Run[], atMs: number, value: number): void {
  const run = runs.at(-1);
  if (run?.values.length === 1) run.intervalMs = Math.max(0, atMs - run.startMs);

  const hasRoom = run && run.values.length < MAX_BLOCK_READINGS;
  if (hasRoom && atMs === run.startMs + run.values.length * run.intervalMs) run.values.push(value);
  else runs.push({ startMs: atMs, intervalMs: 0, values: [value] });
}

function toMilliseconds(time: string): number {
  return Date.parse(/T.*[Z+-]/.test(time) || !time.includes('T') ? time : `${time}Z`);
}
