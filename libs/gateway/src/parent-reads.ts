import { randomUUID } from 'node:crypto';
import { BxError, type Json, type JsonObject } from '@bx/contract';
import { type Operation, type Reply, UpstreamError } from '@bx/plugin';
import type { ParentRead, RowScope } from '@bx/policy';
import { CallRecord } from './call-record.js';
import { type Call, senderOf } from './call.js';
import { assertOwnFailure } from './failure.js';
import { inLanes } from './writes/turns.js';

const READS_AT_ONCE = 8;
const MAX_PARENTS = 10_000;
/** A read that gives more than this shows a list, and not one parent. */
const MAX_ROWS_OF_A_PARENT = 1000;
/** The system has no such parent, or none for this caller. */
const NO_PARENT = [400, 403, 404, 410, 422];

/**
 * Reads the parents that `judge` asks about under `via` rules, each once for the whole call. They
 * stay in the proxy, so the trail gets one record for each round of reads, with no id in it.
 */
export async function readParents(call: Call, judge: () => unknown): Promise<void> {
  const { parents } = call.rights.rows;
  for (let missing; (missing = parents.missingFor(judge)).length > 0;) {
    if (parents.size + missing.length > MAX_PARENTS) {
      const message = `Your row scope is checked on each row's parent, and there are over ${MAX_PARENTS} of those. Narrow it with filters.`;
      throw new BxError('too_large', message);
    }
    for (const [operation, reads] of Map.groupBy(missing, (read) => read.operation)) {
      await readRound(call, operation, reads);
    }
  }
}

/** `judge` gets a scope of its own, since it also runs while parents are still missing. */
export async function readParentsFor(
  call: Call,
  operation: Operation,
  args: JsonObject,
  judge: (scope: RowScope) => unknown,
): Promise<void> {
  if (!call.rights.hasViaRules) return;
  const scope = call.rights.rowScope(operation, args);
  await readParents(call, () => judge(scope));
}

async function readRound(call: Call, name: string, reads: ParentRead[]): Promise<void> {
  const id = randomUUID();
  const record = new CallRecord(call, { id, name, args: { $parentsOf: call.name } });
  try {
    await inLanes(reads, READS_AT_ONCE, async (read) => {
      call.rights.rows.parents.add({ ...read, record: await readOne(call, id, read) });
    });
  } catch (error) {
    assertOwnFailure(error);
    const failure = withoutTheParent(name, error);
    await record.failed(failure);
    throw failure;
  }
  await record.succeeded(null, []);
}

async function readOne(call: Call, callId: string, read: ParentRead): Promise<Json> {
  const { directory, identity, rights, cell } = call;
  if (cell.finished.aborted) throw new BxError('cancelled', 'The cell ended during the call.');
  const { operation, connector: real } = directory.find(identity.tenant, read.operation, rights);
  const connector = cell.predictions?.over(real) ?? real;
  try {
    const send = connector.prepare(operation, read.args);
    return await contentOf(await send({ ...senderOf(call), callId, stopWaiting: cell.finished }));
  } catch (error) {
    assertOwnFailure(error);
    const status = error instanceof UpstreamError ? error.facts.status : undefined;
    if (error.code === 'invalid_arguments' || NO_PARENT.includes(status ?? 0)) return null;
    throw error;
  }
}

async function contentOf(reply: Reply): Promise<Json> {
  if (reply.kind !== 'list') return reply.kind === 'value' ? reply.value : null;
  let rows: Json[] = [];
  for await (const page of reply.pages) {
    rows = rows.concat(page.rows);
    if (rows.length > MAX_ROWS_OF_A_PARENT) return null;
  }
  return rows;
}

/** Leaving its rows out would make a list silently short. The system's words may describe it. */
function withoutTheParent(operation: string, { code, details }: BxError): BxError {
  const message = `Your row scope could not be checked, because ${operation} failed for a parent record.`;
  return new BxError(code, message, { details: { status: details.status } });
}
