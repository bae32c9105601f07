import type { Cell, Failure } from '@bx/api';
import { heading, indented, print, styled } from '../terminal.js';

export function describeFailure({ code, message, traceback, hints = [] }: Failure): string {
  const context = traceback?.replace(message, '').trimEnd();
  return [context, `${code}: ${message}`, ...hints.map((hint) => `Hint: ${hint}`)]
    .filter(Boolean)
    .join('\n');
}

export function printCode(code: string): void {
  heading('Code');
  print(indented(code));
}

export function printOutcome(cell: Cell): void {
  heading(`Output (${cell.durationMs} ms)`);
  const files = cell.artifacts.map(({ id, name }) => `${name}: /v1/artifacts/${id}`);
  const parts = [...cell.notices, cell.stdout, cell.stderr, cell.valueText, ...files];
  for (const part of parts) if (part) print(indented(part));
  if (cell.error) print(styled('red', indented(describeFailure(cell.error))));
}
