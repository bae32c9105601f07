import type { Cell } from '@bx/api';
import { cutText } from '@bx/sandbox';

/** What the model is told about a cell, within its limit. An error keeps most of the room. */
export function observe(cell: Cell, maxChars: number): string {
  const { error, artifacts } = cell;
  const failure = error && cutText(describeError(error), Math.floor(maxChars * 0.75));
  const files = artifacts.map(({ name }) => `Saved for the user: ${name}`);
  const closing = [...files, failure].filter(Boolean).join('\n');
  const opening = cell.notices.map((notice) => `Note: ${notice}`).join('\n');

  const printed = [cell.stdout, cell.stderr, cell.valueText]
    .map((text) => text?.trimEnd())
    .filter(Boolean)
    .join('\n');
  const room = maxChars - opening.length - closing.length - 'Output:\n\n\n'.length;
  const output = printed && `Output:\n${cutText(printed, room)}`;
  const nothing =
    output || closing ? '' : 'The code ran and printed nothing. Print what you need to see.';
  return [opening, output, nothing, closing].filter(Boolean).join('\n');
}

function describeError({
  code,
  message,
  line,
  traceback,
  hints = [],
}: NonNullable<Cell['error']>): string {
  return [
    `Error (${code})${line ? ` at line ${line}` : ''}: ${message}`,
    traceback?.replace(message, '').trimEnd(),
    ...hints.map((hint) => `Hint: ${hint}`),
  ]
    .filter(Boolean)
    .join('\n');
}
