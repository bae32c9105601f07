import type { Cell } from '@bx/api';
import { cutText } from '@bx/sandbox';

/** What the model is told about a cell, within its limit. An error keeps most of the room. */
export function observe(cell: Cell, maxChars: number): string {
  const { error, artifacts } = cell;
  const failure = error && cutText(describeError(error), Math.floor(maxChars * 0.6));
  const files = artifacts.map(
    ({ name, summary }) => `Saved for the user: ${name}${summary ? ` (${summary})` : ''}`,
  );
  const saved = cutText(files.join('\n'), Math.floor(maxChars / 5));
  const closing = [saved, describeWrites(cell, Math.floor(maxChars / 5)), failure]
    .filter(Boolean)
    .join('\n');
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

/** Whether an observation holds output and no error. */
export function isOutputAlone(observation: string): boolean {
  return /^Output:$/m.test(observation) && !/^Error \(\w+\)/m.test(observation);
}

/** Not a refusal or a rejected write, which other code must not try to get round. */
export function isFaultInCode(observation: string): boolean {
  return /^Error \((runtime_error|syntax_error|invalid_arguments|unknown_operation)\)/m.test(
    observation,
  );
}

/** The part of an observation that a figure may come from. A traceback only quotes the code. */
export function evidenceIn(observation: string): string {
  return observation
    .replace(/^Error \(\w+\)(?: at line \d+)?: (.*)[^]*/m, '$1')
    .replace(/^(Note: .*|\[… \d+ bytes cut …\])$/gm, '');
}

/** The part of an observation that lists the writes that were sent. */
export function writesIn(observation: string): string | undefined {
  return /^These \d+ writes already happened\.[^]*?(?=\nError \(|(?![^]))/m.exec(observation)?.[0];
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

/** A repair must know what went out, and a dry run that nothing did. */
function describeWrites({ changes, error }: Cell, maxChars: number): string | undefined {
  if (changes.some(({ status }) => status === 'dry_run')) {
    return 'This is a dry run: writes are recorded but not sent, and return None.';
  }
  const sent = changes.filter(({ status }) => ['applied', 'repeated', 'sending'].includes(status));
  if (sent.length === 0) return undefined;
  const lines = sent.map(({ operation, arguments: args, status }) => {
    return `- ${operation} ${JSON.stringify(args)}${status === 'sending' ? ' (outcome unknown)' : ''}`;
  });
  // Code that catches its own error succeeds, and then nothing but this stops a second write.
  const rule = error
    ? 'Made again with the same arguments, each returns its recorded result and is not sent twice.'
    : 'Do not make them again.';
  return `These ${sent.length} writes already happened. ${rule}\n${cutText(lines.join('\n'), maxChars)}`;
}
