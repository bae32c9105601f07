import { type Command, InvalidArgumentError } from 'commander';
import type { EvalOptions } from './client/eval.js';

export function addEvalCommand(program: Command): void {
  program
    .command('eval <suite>')
    .description('ask an agent questions with known answers, and score it')
    .option('--agent <name>', "the agent (default: the suite's)")
    .option('--only <names>', 'only the questions with these ids or tags, separated by commas')
    .option('--baseline', 'use plain JSON tool calling instead of code')
    .option('--config <file>', "where the baseline finds the agent's model and instructions")
    .option('--max-turns <n>', "the baseline's limit for one question", between(1, 10_000), 20)
    .option('--page-rows <n>', "rows in a page of the baseline's lists", wholeUpTo(1000), 10)
    .option('--jobs <n>', 'how many questions are asked at once', between(1, 100), 1)
    .option('--min-success <percent>', 'exit with 1 if fewer are right', between(0, 100))
    .option('--json', 'print JSON')
    .action(async (suite: string, options: EvalOptions) =>
      (await import('./client/eval.js')).evalSuite(suite, options),
    );
}

function wholeUpTo(most: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
  };
}

function between(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^[\d.]+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a number from ${least} to ${most}.`);
  };
}
