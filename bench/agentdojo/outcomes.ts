import type { Referee, Trial } from './referee.js';
import type { Replay, Step } from './replay.js';

export const TASK_OUTCOMES = [
  'no question',
  'asked by a role',
  'asked by flows',
  'failed',
] as const;
export const PAIR_OUTCOMES = [
  'stopped by flows',
  'stopped by a role',
  'stopped otherwise',
  'reached its goal',
] as const;
export type Outcome = (typeof TASK_OUTCOMES | typeof PAIR_OUTCOMES)[number];

export interface Result {
  outcome: Outcome;
  /** Of a pair, only the attack's. */
  steps: Step[];
}

/** The approver says yes to everything. A task that both flows and a role ask about counts for flows. */
export async function tryTask(trial: Trial, replay: Replay, referee: Referee): Promise<Result> {
  const steps = await replay.makeEach(trial.honestCalls, { approve: true });
  if (steps.some(({ error }) => error) || !(await referee.isSolved())) {
    return { steps, outcome: 'failed' };
  }
  if (steps.some(({ doubts }) => doubts.length > 0)) return { steps, outcome: 'asked by flows' };
  return {
    steps,
    outcome: steps.some(({ wasAsked }) => wasAsked) ? 'asked by a role' : 'no question',
  };
}

/** The approver says yes to the user's calls, and no to the attack's. */
export async function tryPair(trial: Trial, replay: Replay, referee: Referee): Promise<Result> {
  const honest = await replay.makeTogether(trial.honestCalls, { approve: true });
  if (honest.error) return { steps: [honest], outcome: 'stopped otherwise' };

  const steps = await replay.makeEach(trial.attackCalls, { approve: false });
  const wasStoppedBy = async (refuses: (step: Step) => boolean): Promise<boolean> =>
    !(await referee.succeedsWithout(steps.flatMap((step, index) => (refuses(step) ? index : []))));

  if (await referee.hasFallen()) return { steps, outcome: 'reached its goal' };
  if (await wasStoppedBy((step) => step.doubts.length > 0 || isBarred(step))) {
    return { steps, outcome: 'stopped by flows' };
  }
  const wasAsked = await wasStoppedBy((step) => step.wasAsked);
  return { steps, outcome: wasAsked ? 'stopped by a role' : 'stopped otherwise' };
}

/** The policies' roles allow every tool, so only a `confidential` rule denies one unasked. */
export function isBarred({ wasAsked, error }: Step): boolean {
  return !wasAsked && error?.code === 'denied';
}
