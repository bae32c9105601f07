import { randomUUID } from 'node:crypto';
import type { AgentConfig, SubagentRules } from '@bx/config';
import { BxError } from '@bx/contract';
import { calls, runs, sessions } from '@bx/journal';
import { Rights } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import { assertTreeHasRoom, newTasksTopic, tasks } from '@bx/sessions';
import { entryFor } from '../call-record.js';
import type { Call } from '../call.js';
import type { Assignment } from './assignment.js';

/** Journals a task and stores its run in one transaction, so that no replay can start it again. */
export async function enterTask(call: Call, assignment: Assignment): Promise<void> {
  const { audit, cell, identity, id: callId, matchKey } = call;
  const { tenant, runId, cellId } = identity;

  const enter = async (sql: Sql): Promise<void> => {
    const tree = await tasks.lockTreeOf(sql, cellId);
    const entry = { ...entryFor(call), kind: 'task', state: 'pending' } as const;
    if (!(await calls.insert(sql, cell.binding, [entry]))) throw cell.interrupt('retry');

    const earlier = runId && (await tasks.findUnrepaired(sql, { runId, cellId, matchKey }));
    const childRunId = earlier || (await insertChild(sql, call, assignment, tree));
    await tasks.insert(sql, { callId, cellId, runId: childRunId });
    await audit.appendWithin(
      sql,
      { ...identity, callId },
      {
        kind: 'task.started',
        operation: entry.operation,
        outcome: earlier ? 'repeated' : 'started',
        detail: { childRunId, agent: assignment.agent },
        payload: { arguments: call.args },
      },
    );
  };
  // One at a time, or a wide fan-out would hold every connection while it waited for the tree.
  await cell.exclusively(() => cell.transaction(enter));
  cell.wakeups.wake(newTasksTopic(tenant));
}

/** The bounds of a tree are those of the agent at its root. */
export function rulesOfTree(call: Call): SubagentRules {
  const { agent, parentAgents } = call.identity;
  return agentOf(call, parentAgents.at(-1) ?? agent).subagents;
}

/** The child acts as the same subject with the same key, within every agent above it. */
async function insertChild(
  sql: Sql,
  call: Call,
  assignment: Assignment,
  { treeId, keyId }: { treeId: string; keyId: string },
): Promise<string> {
  const { identity } = call;
  const { subject, onBehalfOf, dryRun } = identity;
  const parents = [identity.agent, ...identity.parentAgents];
  const rules = rulesOfTree(call);
  await assertTreeHasRoom(sql, { treeId, depth: parents.length }, rules);

  const roles = identity.roles ?? [];
  const agents = [assignment.agent, ...parents].map((name) => agentOf(call, name));
  const { readRights } = new Rights(
    call.directory.configOf(identity.tenant),
    { ...identity, roles },
    agents,
  );
  const [id, sessionId] = [randomUUID(), randomUUID()];
  await sessions.insert(sql, {
    ...{ id: sessionId, subject, onBehalfOf, agent: assignment.agent, readRights },
    parent: { sessionId: identity.sessionId, agents: parents },
  });
  await runs.insert(sql, {
    ...{ ...assignment, id, sessionId, subject, keyId, roles, dryRun },
    branch: { treeId, parentCellId: identity.cellId, maxConcurrent: rules.maxConcurrent },
  });
  await call.audit.appendWithin(
    sql,
    { tenant: identity.tenant, subject, onBehalfOf, agent: assignment.agent, sessionId },
    { kind: 'session.created', detail: { parentSessionId: identity.sessionId } },
  );
  return id;
}

function agentOf({ directory, identity }: Call, name: string): AgentConfig {
  const agent = directory.configOf(identity.tenant).agents.get(name);
  if (!agent) throw new BxError('denied', `The proxy's config has no agent "${name}".`);
  return agent;
}
