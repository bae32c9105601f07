import type { Usage } from '@bx/contract';

/** What a model made of one question. */
export interface Attempt {
  answer?: string;
  error?: string;
  /** Code or a call failed on the way, or an answer was sent back. */
  repaired: boolean;
  turns: number;
  usage: Usage;
  sessionId: string;
  runId?: string;
}

/** Asks in a new session, and sends no write. */
export type Solver = (question: string) => Promise<Attempt>;
