import { FAILURE_CODES, PROBLEM_CODES } from '@bx/contract';
import { code, table } from './table.js';

function rowsOf(meanings: Record<string, string>) {
  return Object.entries(meanings).map(([name, meaning]) => [code(name), meaning]);
}

export function problems() {
  return table(
    ['Status', 'Code', 'Meaning'],
    Object.entries(PROBLEM_CODES).flatMap(([status, meanings]) =>
      rowsOf(meanings).map((row) => [status, ...row]),
    ),
  );
}

export function failures(of: string) {
  return table(['Code', 'Meaning'], rowsOf(FAILURE_CODES[of as keyof typeof FAILURE_CODES]));
}
