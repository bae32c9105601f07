import type { Cell } from '@bx/contract';
import type { Observation, Turn } from './conversation.js';

/** Extra help that a model may be given. The loop works the same without any. */
export interface Coach {
  /** For the system prompt. */
  examples?: string;
  atGoal(): Turn | undefined;
  /** Takes the place of the usual hint. */
  repairFor(cell: Cell): string | undefined;
  /** Lines to follow a reply's observations. */
  nextStep(observations: Observation[], turns: Turn[]): string[];
}
