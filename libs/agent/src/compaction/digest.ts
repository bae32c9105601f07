import { cutText } from '@bx/sandbox';
import type { Turn } from '../conversation.js';
import { writesIn } from '../observation.js';
import { estimateTokens } from '../token-use.js';

const SAID_CHARS = 600;
const STEP_CHARS = 300;

/** What is kept longest comes first. A forgotten write might be made again. */
const KEEPING_ORDER = ['writes', 'files', 'said', 'step'] as const;

interface Note {
  kind: (typeof KEEPING_ORDER)[number];
  text: string;
}

/**
 * Shortens the first `count` turns to about `maxTokens`. It only quotes, so unlike a model's
 * summary it costs no turn and cannot change a figure. The current goal is always kept whole.
 */
export function digest(turns: Turn[], count: number, maxTokens: number): string {
  const goalAt = turns.findLastIndex(({ kind }) => kind === 'goal');
  const goal = turns[goalAt];
  const notes = turns
    .slice(0, count)
    .flatMap((turn, index) => (index === goalAt ? [] : notesOn(turn, turns[index - 1])));

  const kept = new Set<Note>();
  let tokens = 0;
  for (const kind of KEEPING_ORDER) {
    for (const note of notes.filter((one) => one.kind === kind).toReversed()) {
      const cost = estimateTokens(note.text);
      if (tokens + cost > maxTokens) continue;
      tokens += cost;
      kept.add(note);
    }
  }

  const lost = notes.filter((note) => !kept.has(note));
  return [
    `The conversation so far was shortened to fit.${lost.length > 0 ? ` ${lost.length} parts are left out.` : ''}`,
    lost.some(({ kind }) => kind === 'writes') &&
      'Some of them made writes. Read the current state before you write again.',
    ...notes.filter((note) => kept.has(note)).map(({ text }) => text),
    goalAt < count && goal?.kind === 'goal' && `The current goal:\n${goal.text}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function notesOn(turn: Turn, before: Turn | undefined): Note[] {
  if (turn.kind === 'goal') return [said('An earlier goal', turn.text)];
  if (turn.kind === 'files') return [{ kind: 'files', text: turn.text }];
  if (turn.kind === 'reply' && turn.actions.length === 0) return [said('You answered', turn.text)];
  if (turn.kind !== 'observations' || before?.kind !== 'reply') return [];

  return before.actions.flatMap(({ code }, place): Note[] => {
    const observed = turn.texts[place] ?? '';
    const writes = writesIn(observed);
    const text = `You ran:\n${cutText(code, STEP_CHARS)}\n${cutText(observed, STEP_CHARS)}`;
    return [{ kind: 'step', text }, ...(writes ? [{ kind: 'writes', text: writes } as const] : [])];
  });
}

function said(label: string, text: string): Note {
  return { kind: 'said', text: `${label}: ${cutText(text, SAID_CHARS)}` };
}
