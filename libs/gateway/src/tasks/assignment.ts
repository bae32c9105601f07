import { describeIssue } from '@bx/config';
import { BxError, isJsonObject, newTaskSchema } from '@bx/contract';
import type { runs } from '@bx/journal';
import {
  AnswerSchema,
  assertScriptMayCall,
  chooseSubagent,
  runOfScript,
  SCRIPT_PREFIX,
} from '@bx/sessions';
import type { Call } from '../call.js';

/** What a call asks another run to do. */
export type Assignment = runs.Assignment;

export async function readAssignment(call: Call): Promise<Assignment> {
  if (call.name.startsWith(SCRIPT_PREFIX)) return forScript(call);

  const { scriptOperations, agent: parent } = call.identity;
  if (scriptOperations) {
    throw new BxError('denied', 'A saved script runs with no model, so it cannot start subagents.');
  }
  const task = newTaskSchema.safeParse(call.args, { reportInput: true });
  if (!task.success) {
    const [issue] = task.error.issues.flatMap(describeIssue);
    const subject = issue?.path.length ? `A task's ${issue.path.join('.')}` : 'A task';
    throw new BxError('invalid_arguments', `${subject} ${issue?.message}.`);
  }
  const { description: goal, schema } = task.data;
  const agent = chooseSubagent(
    call.directory.configOf(call.identity.tenant),
    parent,
    task.data.agent,
  );
  if (schema) AnswerSchema.check(schema, 'invalid_arguments');
  return { agent, goal, terms: { answerSchema: schema ?? undefined } };
}

async function forScript({ directory, identity, name, args }: Call): Promise<Assignment> {
  if (!isJsonObject(args)) throw new BxError('invalid_arguments', 'Pass arguments by name.');
  const viewer = { ...identity, roles: identity.roles ?? [] };
  const reader = directory.scripts.readerFor(viewer, directory.operationsOf(identity.tenant));
  const script = await directory.scripts
    .get(reader, name.slice(SCRIPT_PREFIX.length))
    .catch((error: unknown) => {
      const isUnknown = error instanceof BxError && error.code === 'not_found';
      throw isUnknown ? new BxError('unknown_operation', error.message) : error;
    });
  await reader.assertMayRun(script, 'denied');
  assertScriptMayCall(identity.scriptOperations, script.operations);
  return runOfScript(script, args, 'invalid_arguments');
}
