import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { inputRequests } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import { newTasksTopic } from '@bx/sessions';
import type { Call } from '../call.js';
import { cellEnded, type CellScope } from '../cell-scope.js';

const QUIET_MS = 40;
/** The longest that a request is kept back for calls that may lead to more. */
const PATIENCE_MS = 500;

interface Gathering {
  members: Map<string, { call: Call; wanted: inputRequests.Wanted }>;
  /** How many calls have joined. Several may share a key. */
  joined: number;
  ids: Promise<Map<string, string>>;
}

const gatherings = new WeakMap<CellScope, Gathering>();

/** Resolves to the request's id. Those that a cell makes at once reach its caller at once. */
export async function openRequest(call: Call, wanted: inputRequests.Wanted): Promise<string> {
  const { cell } = call;
  const earlier = await inputRequests.idOf(cell.sql, cell.binding.cellId, wanted.key);
  if (earlier) return earlier;

  let gathering = gatherings.get(cell);
  if (!gathering) {
    const { promise, resolve } = Promise.withResolvers<Map<string, string>>();
    gatherings.set(cell, (gathering = { members: new Map(), joined: 0, ids: promise }));
    resolve(storeWhenQuiet(cell, gathering));
  }
  gathering.members.set(wanted.key, { call, wanted });
  gathering.joined++;
  return (await gathering.ids).get(wanted.key) as string;
}

async function storeWhenQuiet(cell: CellScope, gathering: Gathering): Promise<Map<string, string>> {
  const startedAt = performance.now();
  for (let isQuiet = false; !isQuiet && performance.now() - startedAt < PATIENCE_MS;) {
    const [activity, joined] = [cell.activity, gathering.joined];
    await sleep(QUIET_MS);
    const areAllWaiting = cell.openCalls <= joined + cell.rest.waits;
    isQuiet = cell.activity === activity && gathering.joined === joined && areAllWaiting;
  }
  gatherings.delete(cell);
  if (cell.ended.aborted) throw cellEnded();

  const ids = new Map<string, string>();
  const storeAll = async (sql: Sql): Promise<void> => {
    for (const [key, { call, wanted }] of gathering.members) {
      ids.set(key, await store(sql, call, wanted));
    }
  };
  await cell.exclusively(() => cell.transaction(storeAll));
  cell.wakeups.wake(cell.binding.cellId);
  // A run that is already paused needs a driver to tell of these.
  cell.wakeups.wake(newTasksTopic(cell.binding.tenant));
  return ids;
}

async function store(sql: Sql, call: Call, wanted: inputRequests.Wanted): Promise<string> {
  const { audit, cell, identity, limits } = call;
  const earlier = await inputRequests.idOf(sql, identity.cellId, wanted.key);
  if (earlier) return earlier;

  const id = randomUUID();
  const request = { ...wanted, id, rootRunId: identity.rootRunId, expireMs: limits.inputTimeMs };
  if (!(await inputRequests.insert(sql, cell.binding, request))) throw cell.interrupt('retry');
  const { kind, name } = wanted;
  await audit.appendWithin(
    sql,
    { ...identity, callId: call.id },
    { kind: 'input.requested', detail: { id, kind, name }, payload: { arguments: call.args } },
  );
  return id;
}
