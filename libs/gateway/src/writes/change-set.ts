import { randomUUID } from 'node:crypto';
import { BxError } from '@bx/errors';
import type { CallOutcome } from '@bx/journal';
import type { Json } from '@bx/json';
import { calls } from '@bx/store';
import { z } from 'zod';
import { type Call, recordFor } from '../call.js';
import type { CallFailure } from '../failure.js';
import { authorize, type PermittedCall } from '../permitted-call.js';
import { enterWrites, type PlannedWrite } from './enter-writes.js';
import { hasChanged, previewOf } from './record-reads.js';
import { sendOnce } from './send-once.js';
import { awaitApproval } from './waiting.js';
import { concludeWrite } from './write-outcome.js';

export const CHANGE_SET = 'changes';

const requestSchema = z.strictObject({
  reason: z.string().min(1).max(2000),
  writes: z
    .array(z.strictObject({ operation: z.string().max(300), arguments: z.custom<Json>() }))
    .min(1),
});

interface Part {
  row: calls.CallRow;
  permitted: PermittedCall;
}

/** Many writes, one approval. They are sent in order, and the first failure stops the rest. */
export async function performChangeSet(call: Call): Promise<CallOutcome> {
  const { reason, writes } = parseRequest(call);
  const permitted = writes.map((write) => authorizeWrite(call, write.operation, write.arguments));
  const head = (call.unfinished ??= await enterWrites(call, await plan(call, permitted), {
    reason,
  }));
  const rows = (await calls.listWithParts(call.cell.sql, head.id)).slice(1);
  const parts = permitted.flatMap((one, index) =>
    rows[index] ? { row: rows[index], permitted: one } : [],
  );

  const refusal = (await awaitApproval(call, head)) ?? (await findStale(call, parts));
  const outcome = refusal ? { error: refusal } : await sendAll(call, parts);

  const record = recordFor(call, call);
  await ('error' in outcome
    ? record.failed(outcome.error)
    : record.succeeded({ writes: parts.length }, []));
  await calls.dropPendingParts(call.cell.sql, head.id);
  return concludeWrite(call, head, 'done', outcome);
}

function parseRequest({ args, limits }: Call): z.infer<typeof requestSchema> {
  const { data } = requestSchema.safeParse(args);
  if (!data)
    throw new BxError(
      'invalid_arguments',
      'A change set needs a reason of up to 2,000 characters, and writes.',
    );
  if (data.writes.length <= limits.maxChanges) return data;
  throw new BxError('too_large', `A change set may hold ${limits.maxChanges} writes.`);
}

function authorizeWrite(call: Call, name: string, args: Json): PermittedCall {
  const permitted = authorize(call, name, args);
  if (permitted.operation.effect === 'write') return permitted;
  throw new BxError('invalid_arguments', `${name} is a read, and cannot be part of a change set.`);
}

async function plan(call: Call, writes: PermittedCall[]): Promise<PlannedWrite[]> {
  const planned: PlannedWrite[] = [];
  const paths = new Set<string>();
  for (const permitted of writes) {
    const request = await previewOf(call, permitted);
    // Our own first write to a record changes its ETag.
    const { path } = permitted.connector.inspectWrite(permitted.operation, permitted.args);
    if (paths.has(path)) delete request.etag;
    paths.add(path);
    planned.push({ id: randomUUID(), permitted, request });
  }
  return planned;
}

async function findStale(call: Call, parts: Part[]): Promise<CallFailure | undefined> {
  // Once anything has been sent, the records differ by our own doing.
  if (call.identity.dryRun || parts.some(({ row }) => row.sends > 0)) return undefined;
  const stale: number[] = [];
  for (const [index, { row, permitted }] of parts.entries()) {
    const request = call.journal.requestOf(call.identity.tenant, row);
    if (!row.repeatsId && (await hasChanged(call, permitted, request))) stale.push(index);
  }
  if (stale.length === 0) return undefined;
  const message = `${stale.length} of ${parts.length} records changed after they were read, so nothing was sent. Read them again.`;
  return { code: 'stale', message, details: { stale, applied: [] } };
}

async function sendAll(call: Call, parts: Part[]): Promise<CallOutcome> {
  const results: Json[] = [];
  for (const [failed, { row, permitted }] of parts.entries()) {
    const outcome = await sendOnce(call, permitted, row.id);
    if ('result' in outcome) {
      results.push(outcome.result);
      continue;
    }
    const { code, message, details } = outcome.error;
    const progress = `The first ${failed} of ${parts.length} writes were applied, the next failed, and the rest were not sent.`;
    return {
      error: {
        code,
        message: `${progress} ${message}`,
        details: { ...details, applied: [...results.keys()], failed },
      },
    };
  }
  return { result: results };
}
