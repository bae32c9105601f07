import { CsvRefusal } from './csv-refusal.js';

export const SEPARATORS = [',', ';', '\t', '|'];

/** Undefined when the header has a single column. */
export function findSeparator(body: string, firstLine: number): string | undefined {
  const unquoted = body.slice(0, 100_000).replace(/"[^"]*"/g, '');
  const [header = '', ...others] = unquoted.split('\n').filter((line) => line.trim() !== '');
  const sample = others.slice(0, 20);

  const inHeader = SEPARATORS.filter((mark) => header.includes(mark));
  if (inHeader.length <= 1) return inHeader[0];

  const fitting = inHeader.filter((mark) =>
    sample.every((line) => line.split(mark).length === header.split(mark).length),
  );
  if (fitting.length === 1) return fitting[0];

  const marks = inHeader.map((mark) => JSON.stringify(mark)).join(' or ');
  throw new CsvRefusal(
    firstLine,
    `the separator could be ${marks}. Name it in a first line such as "sep=;".`,
  );
}
