import { Readable } from 'node:stream';
import { BxError } from '@bx/contract';
import type { Attempt, Solver } from './attempt.js';
import { isRight } from './judge.js';
import type { Question } from './suite.js';

/** These say nothing of the model's skill, and would be the same for every question. */
const BROKEN_SET_UP = /^(\w+_unavailable|model_error)$/;

export interface Outcome extends Attempt, Pick<Question, 'id' | 'tags'> {
  expected: Question['answer'];
  right: boolean;
  durationMs: number;
}

export interface Totals {
  questions: number;
  rightFirstTime: number;
  rightAfterRepair: number;
  turns: number;
  inputTokens: number;
  outputTokens: number;
  durationMs: number;
}

/**
 * Returns outcomes in the questions' order, and reports each as soon as it is known. With several
 * jobs, each time includes waiting for others.
 */
export function evaluate(
  questions: Question[],
  solve: Solver,
  jobs = 1,
  report?: (outcome: Outcome) => void,
): Promise<Outcome[]> {
  // With less room for finished outcomes, one slow question would leave the other jobs idle.
  const options = { concurrency: Math.floor(jobs), highWaterMark: questions.length };
  return Readable.from(questions)
    .map(async (question: Question) => {
      const outcome = await ask(question, solve);
      report?.(outcome);
      return outcome;
    }, options)
    .toArray() as Promise<Outcome[]>;
}

async function ask(question: Question, solve: Solver): Promise<Outcome> {
  const { id, tags, answer: expected } = question;
  const startedAt = performance.now();
  const attempt = await solve(question.question);
  if (attempt.error && BROKEN_SET_UP.test(attempt.error)) {
    const message = `Question ${id} could not be put to the model (${attempt.error}). Try bx doctor.`;
    throw new BxError(attempt.error, message);
  }
  const durationMs = Math.round(performance.now() - startedAt);
  const right = isRight(question, attempt.answer ?? '');
  return { id, tags, right, expected, ...attempt, durationMs };
}

/** For all the questions, and for those of each tag. */
export function totalsOf(outcomes: Outcome[]): Record<string, Totals> {
  const tags = new Set(outcomes.flatMap((outcome) => outcome.tags));
  const byTag = [...tags].map(
    (tag) => [tag, add(outcomes.filter((outcome) => outcome.tags.includes(tag)))] as const,
  );
  return { ...Object.fromEntries(byTag), all: add(outcomes) };
}

function add(outcomes: Outcome[]): Totals {
  const sum = (part: (outcome: Outcome) => number | boolean): number =>
    outcomes.reduce((total, outcome) => total + Number(part(outcome)), 0);
  return {
    questions: outcomes.length,
    rightFirstTime: sum(({ right, repaired }) => right && !repaired),
    rightAfterRepair: sum(({ right }) => right),
    turns: sum(({ turns }) => turns),
    inputTokens: sum(({ usage }) => usage.inputTokens),
    outputTokens: sum(({ usage }) => usage.outputTokens),
    durationMs: sum(({ durationMs }) => durationMs),
  };
}
