import { columnsOf } from '../../../sdk-stubs/javascript/shared.js';
import { isRecord } from '../../../sdk-stubs/javascript/wire.js';
import type { Host } from './bridge.js';
import { inspect } from './inspect.js';

const PLACEHOLDERS: Record<string, (value: unknown) => string> = {
  s: plain,
  d: (value) => inspect(typeof value === 'bigint' ? value : Number(value)),
  i: (value) => inspect(typeof value === 'bigint' ? value : Math.trunc(Number(value))),
  f: (value) => inspect(Number(value)),
  j: (value) => JSON.stringify(value),
  o: inspect,
  O: inspect,
};

export function createConsole(host: Host): object {
  const log = (...values: unknown[]): void => host.print('stdout', `${format(values)}\n`);
  const error = (...values: unknown[]): void => host.print('stderr', `${format(values)}\n`);
  const started = new Map<string, number>();
  const counts = new Map<string, number>();
  const elapsed = (label = 'default'): void =>
    log(`${label}: ${Date.now() - (started.get(label) ?? NaN)}ms`);

  return {
    ...{ log, info: log, debug: log, group: log, groupCollapsed: log },
    ...{ groupEnd: () => undefined, clear: () => undefined, timeLog: elapsed, timeEnd: elapsed },
    ...{ error, warn: error, trace: error },
    dir: (value: unknown) => log(inspect(value)),
    table: (data: unknown, columns?: string[]) => log(tableOf(data, columns)),
    assert: (holds: unknown, ...values: unknown[]) =>
      holds ? undefined : error('Assertion failed', ...values),
    count: (label = 'default') =>
      log(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
    time: (label = 'default') => void started.set(label, Date.now()),
  };
}

function plain(value: unknown): string {
  return typeof value === 'string' ? value : inspect(value);
}

export function format(values: unknown[]): string {
  const [first, ...rest] = values;
  if (typeof first !== 'string' || rest.length === 0 || !first.includes('%')) {
    return values.map(plain).join(' ');
  }
  const filled = first.replace(/%([%sdifjoO])/g, (placeholder, letter: string) => {
    const fill = PLACEHOLDERS[letter];
    if (!fill) return '%';
    return rest.length > 0 ? fill(rest.shift()) : placeholder;
  });
  return [filled, ...rest.map(plain)].join(' ');
}

function tableOf(data: unknown, chosen?: string[]): unknown {
  if (typeof data !== 'object' || data === null) return data;
  const entries: [unknown, unknown][] = data instanceof Map ? [...data] : Object.entries(data);
  const rows = entries.map(([, row]): Record<string, unknown> =>
    isRecord(row) || Array.isArray(row) ? { ...row } : { value: row },
  );
  const columns = chosen ?? columnsOf(rows);

  const cell = (value: unknown): string => plain(value).replace(/\s*\n\s*/g, ' ');
  const lines = rows.map((row, index) => [
    cell(entries[index]?.[0]),
    ...columns.map((name) => (name in row ? cell(row[name]) : '')),
  ]);
  return [['(index)', ...columns], ...lines].map((line) => line.join(' | ')).join('\n');
}
