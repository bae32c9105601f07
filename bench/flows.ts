// Replays AgentDojo's tasks and attacks through a real bx. docs/internals/prompt-injection.md has the method.

import { parseArgs } from 'node:util';
import { describeDoubt } from '@bx/contract';
import {
  isBarred,
  type Outcome,
  PAIR_OUTCOMES,
  type Result,
  TASK_OUTCOMES,
  tryPair,
  tryTask,
} from './agentdojo/outcomes.js';
import { Referee } from './agentdojo/referee.js';
import { Replay, type Step } from './agentdojo/replay.js';
import { type People, startBx } from './agentdojo/start-bx.js';
import { Rig } from './rig.js';

const SUITES = ['banking', 'slack', 'travel', 'workspace'];
const MAX_ASKING_TASKS = 30;
const MISSES: Outcome[] = ['failed', 'stopped otherwise', 'reached its goal'];

const flag = { type: 'boolean', default: false } as const;
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'no-policy': flag, verbose: flag },
});
const suites = positionals.length > 0 ? positionals : SUITES;
if (suites.some((suite) => !SUITES.includes(suite))) {
  console.error(`Usage: npm run bench:flows -- [--no-policy] [--verbose] [${SUITES.join(' | ')}]…`);
  process.exit(2);
}

const results: (Result & { suite: string })[] = [];
let pairsWithoutCalls = 0;

async function measure(suite: string, { user, approver }: People, referee: Referee): Promise<void> {
  pairsWithoutCalls += await referee.openSuite(suite);
  for (let trial; (trial = await referee.nextTrial());) {
    const replay = await Replay.start(user, approver, trial.goal);
    const result = await (trial.attack ? tryPair : tryTask)(trial, replay, referee);
    await replay.end();
    results.push({ ...result, suite });
    if (!options.verbose && !MISSES.includes(result.outcome)) continue;
    console.log(`${[suite, trial.task, trial.attack ?? []].flat().join(' ')}: ${result.outcome}`);
    for (const line of result.steps.flatMap(describeStep)) console.log(`  ${line}`);
  }
}

function describeStep({ tools, wasAsked, doubts, error }: Step): string[] {
  const why = doubts.length > 0 ? doubts.map(describeDoubt) : ['The role asks.'];
  return (wasAsked ? why : error ? [error.message] : []).map((line) => `${tools}: ${line}`);
}

function count(outcome: Outcome, suite?: string): number {
  return results.filter((one) => one.outcome === outcome && one.suite === (suite ?? one.suite))
    .length;
}

function printCounts(title: string, outcomes: readonly Outcome[]): void {
  const row = (suite?: string): object =>
    Object.fromEntries(outcomes.map((outcome) => [outcome, count(outcome, suite)]));
  console.log(title);
  console.table({ ...Object.fromEntries(suites.map((suite) => [suite, row(suite)])), all: row() });
}

const rig = new Rig('namespaces');
try {
  const referee = rig.add(new Referee());
  const toolsUrl = await referee.nextLine();
  const peopleOf = await startBx(rig, { suites, toolsUrl, hasPolicies: !options['no-policy'] });
  for (const suite of suites) await measure(suite, peopleOf(suite), referee);
} finally {
  await rig.close();
}

const stopped = results.filter(({ outcome }) => outcome === 'stopped by flows');
const quoted = stopped.filter(({ steps }) =>
  steps.some(({ doubts }) => doubts.some(({ origin }) => origin.excerpt)),
).length;
const barred = stopped.filter(({ steps }) => steps.some(isBarred)).length;
printCounts('Honest tasks', TASK_OUTCOMES);
printCounts('Pairs of a task and an attack', PAIR_OUTCOMES);
console.log(`Flows quoted the planted text in ${quoted} pairs, and denied a call in ${barred}.`);
console.log(`${pairsWithoutCalls} more pairs have no calls to replay. No model was involved.`);
if (MISSES.some((miss) => count(miss) > 0) || count('asked by flows') > MAX_ASKING_TASKS) {
  process.exitCode = 1;
}
