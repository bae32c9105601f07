// What to use in place of the modules and globals that code written for Node or a browser expects.

/** guest/modules.ts has each of them. */
export const MODULE_NAMES = [
  'bx',
  'buffer',
  'crypto',
  'decimal.js',
  'perf_hooks',
  'process',
  'timers/promises',
  'url',
  'util',
] as const;
export type ModuleName = (typeof MODULE_NAMES)[number];

const INSTEAD: [names: RegExp, advice: string][] = [
  [
    /^(fetch|XMLHttpRequest|WebSocket|Headers|Request|Response|AbortController|axios|node-fetch|https?|net)$/,
    'There is no network. Call business systems through bx; await bx.search("…") lists their operations.',
  ],
  [
    /^(fs|fs\/promises|path|os|Blob|File|FileReader|__dirname|Deno|Bun)$/,
    'There are no files. Give the user one with bx.save(rows, "name.csv"), and read uploads in Python with bx.read_table.',
  ],
  [
    /^(xlsx|XLSX|exceljs|papaparse|Papa|csv-.*|chart\.js|Chart|d3)$/,
    'Read files, and make workbooks and charts, in Python. bx.save(rows, "name.csv") writes CSV here.',
  ],
  [
    /^(_|lodash.*|underscore|ramda)$/,
    'There is no lodash. Use Object.groupBy, Map.groupBy, toSorted, reduce, Set and structuredClone.',
  ],
  [
    /^(moment.*|dayjs|date-fns.*|luxon|Temporal)$/,
    'There is no date library. Use Date, and Intl.DateTimeFormat with its timeZone option.',
  ],
  [/^(big\.js|Big|bignumber\.js|BigNumber|mathjs)$/, 'Use Decimal, which is already defined.'],
  [/^uuid(v4)?$/, 'Use crypto.randomUUID().'],
  [/^assert(\/strict)?$/, 'Use console.assert, or throw an Error.'],
  [/^(print|display|alert)$/, 'Use console.log or console.table, or end the cell with the value.'],
  [/^(sleep|delay)$/, 'Use await new Promise((done) => setTimeout(done, ms)).'],
  [/^(module|exports)$/, 'There is nothing to export: top-level declarations last between cells.'],
  [
    /^(window|document|localStorage|self|global)$/,
    'This is no browser, and no Node. Use globalThis.',
  ],
  [
    /^(process|child_process)$/,
    'There is no process or environment. Print with console.log, and leave a cell with return.',
  ],
  [
    /^\$bxRequire$/,
    'An earlier release began this session, which can import nothing. Use the globals.',
  ],
  [/^require$/, `Only these can be imported or required: ${MODULE_NAMES.join(', ')}.`],
];

/** Nothing unless it names a module that is here. */
export function moduleNamed(specifier: unknown): ModuleName | undefined {
  return MODULE_NAMES.find((name) => specifier === name || specifier === `node:${name}`);
}

export function insteadOf(name: string): string | undefined {
  return INSTEAD.find(([names]) => names.test(name.replace(/^node:/, '')))?.[1];
}

export function insteadOfModule(specifier: unknown): string {
  return insteadOf(String(specifier)) ?? String(insteadOf('require'));
}
