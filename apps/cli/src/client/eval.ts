import { existsSync } from 'node:fs';
import type { BxClient } from '@bx/client';
import { loadConfig, modelFromEnvironment, readEnvironment } from '@bx/config';
import { BxError } from '@bx/contract';
import { codeSolver } from '../evaluation/code-solver.js';
import { evaluate, type Outcome, type Totals, totalsOf } from '../evaluation/evaluate.js';
import { type Question, readSuite } from '../evaluation/suite.js';
import { type Baseline, toolSolver } from '../evaluation/tool-solver.js';
import { plain, print, printJson, table } from '../terminal.js';
import { chooseAgent, connect, type Output } from './connection.js';

export interface EvalOptions extends Output {
  agent?: string;
  only?: string;
  baseline?: boolean;
  config?: string;
  maxTurns: number;
  pageRows: number;
  jobs: number;
  minSuccess?: number;
}

export async function evalSuite(file: string, options: EvalOptions): Promise<void> {
  const suite = readSuite(file);
  const questions = select(suite.questions, options.only);
  const client = connect();
  const agent = await chooseAgent(client, { agent: options.agent ?? suite.agent });
  const solver = options.baseline
    ? await toolSolver(client, await baselineFor(client, agent, options))
    : codeSolver(client, agent);

  const outcomes = await evaluate(questions, solver, options.jobs, (outcome) =>
    console.error(plain(describeOutcome(outcome))),
  );

  const totals = totalsOf(outcomes);
  const mode = options.baseline ? 'tools' : 'code';
  if (options.json) printJson({ agent, mode, totals, outcomes });
  else print(`\n${describeTotals(totals)}`);
  const right = outcomes.filter((outcome) => outcome.right).length;
  if (100 * right < (options.minSuccess ?? 0) * outcomes.length) process.exitCode = 1;
}

function select(questions: Question[], only?: string): Question[] {
  const wanted = only?.split(',').map((name) => name.trim());
  const names = questions.flatMap(({ id, tags }) => [id, ...tags]);
  const unknown = wanted?.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new BxError('invalid_request', `No question has the id or tag "${unknown}".`);
  }
  return questions.filter(
    ({ id, tags }) => wanted?.some((n) => n === id || tags.includes(n)) ?? true,
  );
}

/** The baseline speaks to the model itself, so it needs what the orchestrator was given. */
async function baselineFor(
  client: BxClient,
  agent: string,
  { config: file = readEnvironment(process.env).BX_CONFIG, maxTurns, pageRows }: EvalOptions,
): Promise<Baseline> {
  const config = existsSync(file) ? loadConfig(file, process.env, ['orchestrator']) : undefined;
  const settings = config?.tenants.get((await client.me()).tenant)?.agents.get(agent);
  const model = config
    ? config.models.get(settings?.model ?? 'default')
    : modelFromEnvironment(process.env);
  if (model) return { agent, model, maxTurns, pageRows, instructions: settings?.instructions };
  const message = `The baseline needs the agent's model, from ${file} or from BX_MODEL_URL and BX_MODEL.`;
  throw new BxError('invalid_config', message);
}

function describeOutcome(outcome: Outcome): string {
  const { id, right, repaired, expected, answer, error, turns, usage, durationMs } = outcome;
  const tokens = usage.inputTokens + usage.outputTokens;
  const cost = `${turns} turns, ${tokens} tokens, ${(durationMs / 1000).toFixed(1)} s`;
  if (right) return `right  ${id} (${cost}${repaired ? ', after repair' : ''})`;
  const got = error ?? JSON.stringify(answer?.slice(0, 200));
  return `wrong  ${id} (${cost}): expected ${expected.join(', ')}; got ${got}`;
}

function describeTotals(totals: Record<string, Totals>): string {
  const rows = Object.entries(totals).map(([tag, total]) => {
    const share = (count: number): string =>
      `${count} (${Math.round((100 * count) / total.questions)}%)`;
    const mean = (sum: number, places: number): string => (sum / total.questions).toFixed(places);
    return [
      ...[tag, String(total.questions), share(total.rightFirstTime), share(total.rightAfterRepair)],
      ...[mean(total.turns, 1), mean(total.inputTokens + total.outputTokens, 0)],
      mean(total.durationMs / 1000, 1),
    ];
  });
  const head = ['', 'Questions', 'First time', 'After repair', 'Turns', 'Tokens', 'Seconds'];
  return `${table([head, ...rows])}\nTurns, tokens and seconds are means for one question.`;
}
