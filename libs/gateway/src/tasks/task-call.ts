import { BxError, type Json } from '@bx/contract';
import { type CallOutcome, calls, runs } from '@bx/journal';
import { SCRIPT_PREFIX, tasks } from '@bx/sessions';
import { AnswerWatch, type Awaited } from '../answer-watch.js';
import { CallRecord } from '../call-record.js';
import type { Call } from '../call.js';
import { concludeWrite } from '../writes/write-outcome.js';
import { readAssignment } from './assignment.js';
import { enterTask, rulesOfTree } from './enter-task.js';

const TASKS: Awaited = { listEnded: tasks.listEnded, holdMs: (call) => rulesOfTree(call).holdMs };

/** Calls that another run answers: a subagent, or a saved script. */
export function isTask(name: string): boolean {
  return name === 'task.run' || name.startsWith(SCRIPT_PREFIX);
}

/** Journal it with its run, wait, record the answer. An earlier attempt may have begun this. */
export async function performTask(call: Call): Promise<CallOutcome> {
  const { cell } = call;
  const record = new CallRecord(call);
  const isResumed = !!call.unfinished;
  if (!call.unfinished) {
    await enterTask(call, await readAssignment(call));
    call.unfinished = await calls.get(cell.sql, call.id);
  }
  const runId = await tasks.runOf(cell.sql, call.id);
  await AnswerWatch.of(call, TASKS).untilEnded(runId);

  const run = await runs.find(cell.sql, runId);
  if (!run) throw new BxError('task_failed', 'The run of this task is gone.');
  const outcome = outcomeOf(run);
  if (isResumed) record.beganAt(run.createdAt);
  await Promise.all([
    call.audit.append(
      { ...call.identity, callId: call.id },
      { kind: 'task.finished', outcome: run.status, detail: { childRunId: runId } },
    ),
    'result' in outcome ? record.succeeded(outcome.result, []) : record.failed(outcome.error),
  ]);
  return concludeWrite(call, call.unfinished, 'done', outcome);
}

/** The run had the parent's roles, so its answer holds nothing that the parent's masks would hide. */
function outcomeOf({ id, agent, terms, progress }: runs.RunRow): CallOutcome {
  const { error, output, answer = '' } = progress;
  if (!error) return { result: output === undefined ? answer : (output as Json) };
  const who = terms.script ? `The script "${terms.script.name}"` : `The subagent "${agent}"`;
  const message = `${who} did not succeed (${error.code}): ${error.message}`;
  return { error: { code: 'task_failed', message, details: { runId: id, reason: error.code } } };
}
