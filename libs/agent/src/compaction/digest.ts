import { cutText } from '@bx/contract';
import { stepsAt, type Turn } from '../conversation.js';
import { estimateTokens } from '../model/token-estimate.js';
import { quoted } from '../observing/labels.js';
import { standingNews } from '../prompt/briefing.js';

const SAID_CHARS = 600;
const STEP_CHARS = 300;
/** Shares of the room. They leave some free, so that the next turn need not compact again. */
const LATEST_SHARE = 0.5;
const RECENT_SHARE = 0.3;
const EXTRACTS_SHARE = 0.2;

/** What is kept longest comes first. A forgotten write might be made again. */
const KEEPING_ORDER = ['writes', 'files', 'said', 'step'] as const;

interface Note {
  kind: (typeof KEEPING_ORDER)[number] | 'goal';
  whole: string;
  extract: string;
  /** The step whose whole text says this too. */
  within?: Note;
}

/**
 * The conversation as one text, well within `room` tokens. It only quotes, so unlike a model's
 * summary it costs no turn and cannot change a figure. The current goal is always kept whole.
 */
export function digest(turns: Turn[], room: number): string {
  const all = turns.flatMap((_turn, index) => notesOn(turns, index));
  const kept = new Map<Note, string>();
  const costOf = (text: string): number => estimateTokens(JSON.stringify(text));

  let tokens = 0;
  for (const note of all.toReversed()) {
    if (note.kind === 'goal' || note.kind === 'writes') continue;
    const share = tokens === 0 ? LATEST_SHARE : RECENT_SHARE;
    if ((tokens += costOf(note.whole)) > room * share) break;
    kept.set(note, note.whole);
  }
  // Told twice, one write would read as two.
  const notes = all.filter(({ within }) => !within || !kept.has(within));
  tokens = 0;
  for (const kind of KEEPING_ORDER) {
    for (const note of notes.filter((one) => one.kind === kind && !kept.has(one)).toReversed()) {
      if (tokens + costOf(note.extract) > room * EXTRACTS_SHARE) continue;
      tokens += costOf(note.extract);
      kept.set(note, note.extract);
    }
  }

  const lost = notes.filter((note) => note.kind !== 'goal' && !kept.has(note));
  return [
    `The conversation so far was shortened to fit.${lost.length > 0 ? ` ${lost.length} parts are left out.` : ''}`,
    lost.some(({ kind }) => kind === 'writes') &&
      'Some of them made writes. Read the current state before you write again.',
    ...standingNews(turns),
    ...notes.map((note) => (note.kind === 'goal' ? note.whole : kept.get(note))),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function notesOn(turns: Turn[], index: number): Note[] {
  const turn = turns[index]!;
  const isLastOf = (...kinds: Turn['kind'][]): boolean =>
    turns.findLastIndex(({ kind }) => kinds.includes(kind)) === index;

  if (turn.kind === 'goal') {
    if (!isLastOf('goal')) return [said('An earlier goal', turn.text)];
    return [unabridged('goal', `The current goal:\n${turn.text}`)];
  }
  if (turn.kind === 'files') return [unabridged('files', turn.text)];
  if (turn.kind === 'correction' && isLastOf('goal', 'reply', 'correction')) {
    return [said('You were then told', turn.text)];
  }
  if (turn.kind === 'reply' && turn.actions.length === 0) return [said('You answered', turn.text)];

  return stepsAt(turns, index).flatMap(({ action: { code }, seen }): Note[] => {
    if (!seen) return [];
    const ran = (chars: number): string =>
      `You ran:\n${quoted(cutText(code, chars))}\nYou saw:\n${quoted(cutText(seen.text, chars))}`;
    const step = { kind: 'step', whole: ran(Infinity), extract: ran(STEP_CHARS) } as const;
    return seen.writes ? [step, { ...unabridged('writes', seen.writes), within: step }] : [step];
  });
}

function said(label: string, text: string): Note {
  return {
    kind: 'said',
    whole: `${label}: ${text}`,
    extract: `${label}: ${cutText(text, SAID_CHARS)}`,
  };
}

function unabridged(kind: Note['kind'], text: string): Note {
  return { kind, whole: text, extract: text };
}
