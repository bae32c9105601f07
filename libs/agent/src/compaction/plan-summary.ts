import { type SummaryTurn, toMessages, type Turn } from '../conversation.js';
import { estimateTokens } from '../token-use.js';
import { digest } from './digest.js';

/** Shares of the room. They leave some free, so that the next turn need not compact again. */
const RECENT_SHARE = 0.3;
const LAST_EXCHANGE_SHARE = 0.6;
const DIGEST_SHARE = 0.2;
export const VARIABLES_SHARE = 0.1;
/** Anything less is not worth what it forgets, and could go on for ever. */
const LEAST_SAVING = 0.1;

export function tokensOf(turns: Turn[]): number {
  return estimateTokens(JSON.stringify(toMessages(turns)));
}

/** A summary that brings the conversation within `room` tokens; nothing if none would help. */
export function planSummary(turns: Turn[], room: number): SummaryTurn | undefined {
  const keptFrom = firstKept(turns, room);
  const text = digest(turns, keptFrom, room * DIGEST_SHARE);
  const summary = { kind: 'summary', text, keptFrom } as const;
  const after = tokensOf([...turns, summary]) + room * VARIABLES_SHARE;
  return after < tokensOf(turns) * (1 - LEAST_SAVING) ? summary : undefined;
}

/** The latest turns stay as they are. Code is never parted from its output. */
function firstKept(turns: Turn[], room: number): number {
  let keptFrom = turns.length;
  let tokens = 0;
  for (const [index, turn] of [...turns.entries()].toReversed()) {
    if (turn.kind !== 'goal' && turn.kind !== 'reply') continue;
    tokens += tokensOf(turns.slice(index, keptFrom).filter(({ kind }) => kind !== 'summary'));
    if (tokens > room * (keptFrom === turns.length ? LAST_EXCHANGE_SHARE : RECENT_SHARE)) break;
    keptFrom = index;
  }
  return keptFrom;
}
