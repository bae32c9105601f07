import { type Cell, describeDoubt, endsOf, type Failure } from '@bx/contract';
import type { Observation } from '../conversation.js';
import { describeFacts } from './fact-notes.js';
import { labelled, labelledSection, printedSection } from './labels.js';

const NOTHING_PRINTED = 'The code ran and printed nothing. Print what you need to see.';
const DRY_RUN =
  'This is a dry run: writes are recorded but not sent. Their results are predicted, with made-up ids, and later reads show them.';

/** What the model is told about a cell, within its limit. An error keeps most of the room. */
export function observe(cell: Cell, maxChars: number, hints: string[] = []): Observation {
  const { error, artifacts, changes, facts, notices } = cell;
  const share = Math.floor(maxChars / 5);
  const within = (lines: string[], chars = share): string => labelledSection(lines, chars);

  const notes = within([...notices, ...describeFacts(facts)].map((note) => labelled('Note', note)));
  const files = artifacts.map(({ name, summary }) => (summary ? `${name} (${summary})` : name));
  const saved = within(files.map((file) => labelled('Saved for the user', file)));
  const writes = describeWrites(cell, share);
  const dryRun = changes.some(({ status }) => status === 'dry_run') && labelled('Note', DRY_RUN);
  const doubts = within(describeDoubts(cell).map((note) => labelled('Note', note)));
  const failure = error && within(describeError(error, hints), 3 * share);
  const closing = [saved, writes, doubts, dryRun, failure].filter(Boolean).join('\n');

  const printed = [cell.stdout, cell.stderr, cell.valueText]
    .map((text) => text?.trimEnd())
    .filter(Boolean)
    .join('\n');
  const room = maxChars - notes.length - closing.length - 2;
  const output = printed ? printedSection(printed, room, bytesBeforeCut(cell)) : undefined;

  const sections = [notes, output?.text, closing || (!output && NOTHING_PRINTED)];
  // A traceback and its hints only quote the code, so they are no evidence.
  const evidence = [
    ...(output?.shown ?? []),
    ...(error ? endsOf(error.message, 3 * share) : []),
    ...facts.flatMap((fact) => ('rows' in fact ? String(fact.rows) : [])),
    ...[saved, writes ?? ''].filter(Boolean),
  ];
  return {
    text: sections.filter(Boolean).join('\n'),
    evidence,
    writes,
    error: error && { code: error.code, message: error.message },
  };
}

function bytesBeforeCut({ facts, valueText = '' }: Cell): number | undefined {
  const cut = facts.find((fact) => fact.code === 'output_cut');
  return cut && cut.printedBytes + Buffer.byteLength(valueText);
}

function describeError(error: Failure, more: string[]): string[] {
  const { code, message, line, traceback = '', hints = [] } = error;
  const text = `${message}\n${traceback.replace(message, '')}`.trimEnd();
  return [
    labelled(`Error (${code})${line ? ` at line ${line}` : ''}`, text),
    ...[...hints, ...more].map((hint) => labelled('Hint', hint)),
  ];
}

/** Why a person was asked, although the role may write unattended. */
function describeDoubts({ changes }: Cell): string[] {
  return changes.flatMap(({ operation, doubts = [] }) =>
    doubts.map((doubt) => `${operation} was put to a person, because its ${describeDoubt(doubt)}`),
  );
}

/** A repair must know what went out. */
function describeWrites({ changes, error }: Cell, maxChars: number): string | undefined {
  const sent = changes.filter(({ status }) => ['applied', 'repeated', 'sending'].includes(status));
  if (sent.length === 0) return undefined;
  const lines = sent.map(({ operation, arguments: args, status }) => {
    const json = JSON.stringify(args).replace(/[\u2028\u2029]/g, ' ');
    return `- ${operation} ${json}${status === 'sending' ? ' (outcome unknown)' : ''}`;
  });
  // Code that catches its own error succeeds, and then nothing but this stops a second write.
  const rule = error
    ? 'Made again with the same arguments, each returns its recorded result and is not sent twice.'
    : 'Do not make them again. Only .again(…) repeats one, if the goal asks for that.';
  const heading = labelled('Note', `These ${sent.length} writes already happened. ${rule}`);
  return `${heading}\n${labelledSection(lines, maxChars)}`;
}
