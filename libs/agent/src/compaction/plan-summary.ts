import { type SummaryTurn, toMessages, type Turn } from '../conversation.js';
import { tokensInMessages } from '../token-use.js';
import { digest } from './digest.js';

export const VARIABLES_SHARE = 0.1;
/** Anything less is not worth what it forgets, and could go on for ever. */
const LEAST_SAVING = 0.1;

export function tokensOf(turns: Turn[]): number {
  return tokensInMessages(toMessages(turns));
}

/**
 * A summary that brings the conversation within `room` tokens; nothing if none would help. It takes
 * the place of every turn. Providers tie a turn to its reasoning, and that to all that came before,
 * so the one history that each of them accepts is a new one.
 */
export function planSummary(turns: Turn[], room: number): SummaryTurn | undefined {
  const summary = { kind: 'summary', text: digest(turns, room), keptFrom: turns.length } as const;
  const after = tokensOf([...turns, summary]) + room * VARIABLES_SHARE;
  return after < tokensOf(turns) * (1 - LEAST_SAVING) ? summary : undefined;
}
