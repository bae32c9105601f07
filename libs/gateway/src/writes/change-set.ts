import { randomUUID } from 'node:crypto';
import { BxError } from '@bx/errors';
import { type CallOutcome, matchKey } from '@bx/journal';
import type { Json } from '@bx/json';
import type { VaultEntry } from '@bx/policy';
import { calls } from '@bx/store';
import { z } from 'zod';
import { assertOwnFailure, type Call, recordFor, saveTokens, tokensFor } from '../call.js';
import { type CallFailure, failureOf } from '../failure.js';
import { authorize, type PermittedCall } from '../permitted-call.js';
import { refreshed } from '../standing.js';
import { enterWrites } from './enter-writes.js';
import { checkRowScope, type PlannedWrite, previewOf } from './plan-write.js';
import { type Reading, readRecord, versionOf } from './record-reads.js';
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

/** Records that are read at once. */
const READS_AT_ONCE = 16;

interface Write {
  call: Call;
  permitted: PermittedCall;
}

interface Part extends Write {
  row: calls.CallRow;
}

/** Many writes, one approval. They are sent in order, and the first failure stops the rest. */
export async function performChangeSet(call: Call, known: VaultEntry[]): Promise<CallOutcome> {
  const { reason, writes: requested } = parseRequest(call);
  const writes = requested.map((one) => authorizeWrite(call, one.operation, one.arguments, known));
  call.unfinished ??= (await enterWrites(await plan(call, writes), { call, reason }))[0];
  const head = call.unfinished as calls.CallRow;
  const rows = (await calls.listWithParts(call.cell.sql, head.id)).slice(1);
  const parts = rows.map((row, index) => ({ ...(writes[index] as Write), row }));

  const refusal = (await awaitApproval(call, head)) ?? (await findStale(call, parts));
  const outcome = refusal ? { error: refusal } : await sendAll(parts);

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

function authorizeWrite(set: Call, name: string, args: Json, known: VaultEntry[]): Write {
  const call: Call = {
    ...set,
    ...{ id: randomUUID(), name, args, matchKey: matchKey(name, args), occurrence: 0 },
    clock: undefined,
    tokens: tokensFor(set.platform, set.identity),
  };
  let permitted: PermittedCall;
  try {
    permitted = authorize(call, known);
  } catch (error) {
    throw withoutEchoes(call, error);
  }
  if (permitted.operation.effect === 'write') return { call, permitted };
  throw new BxError('invalid_arguments', `${name} is a read, and cannot be part of a change set.`);
}

async function plan(set: Call, writes: Write[]): Promise<PlannedWrite[]> {
  const readings = await readRecords(writes);
  const isUnattended = checkRowScopes(set, writes, readings);
  const paths = new Set<string>();
  const planned = writes.map(({ call, permitted }, index) => {
    const request = previewOf(call, permitted, readings[index]);
    // Our own first write to a record changes its ETag.
    const { path } = permitted.connector.inspectWrite(permitted.operation, permitted.args);
    if (paths.has(path)) delete request.etag;
    paths.add(path);
    return { call, permitted, request, isUnattended: !!isUnattended[index] };
  });
  await saveTokens(set, ...writes.map(({ call }) => call));
  return planned;
}

async function readRecords(writes: Write[]): Promise<(Reading | undefined)[]> {
  const read = ({ call, permitted }: Write): Promise<Reading | undefined> =>
    readRecord(call, permitted).catch((error: unknown) => {
      throw withoutEchoes(call, error);
    });
  const readings: (Reading | undefined)[] = [];
  for (let start = 0; start < writes.length; start += READS_AT_ONCE) {
    readings.push(...(await Promise.all(writes.slice(start, start + READS_AT_ONCE).map(read))));
  }
  return readings;
}

/** Each write is judged on its record as the earlier writes of the set leave it. */
function checkRowScopes(set: Call, writes: Write[], readings: (Reading | undefined)[]): boolean[] {
  const records = new Map<string, Json>();
  return writes.map(({ permitted }, index) => {
    const { record, applyTo } = permitted.connector.inspectWrite(
      permitted.operation,
      permitted.clearArgs,
    );
    if (!record) return checkRowScope(set, permitted, undefined);
    const key = matchKey(record.operation.name, record.args);
    const before = (records.has(key) ? records.get(key) : readings[index]?.real) ?? null;
    records.set(key, applyTo(before));
    return checkRowScope(set, permitted, before);
  });
}

/** Only a write's own call knows which values were restored for it. */
function withoutEchoes(call: Call, error: unknown): BxError {
  assertOwnFailure(error);
  const { code, message, details } = failureOf(call, error);
  return new BxError(code, message, { details });
}

async function findStale(call: Call, parts: Part[]): Promise<CallFailure | undefined> {
  // Once anything has been sent, the records differ by our own doing.
  if (call.identity.dryRun || parts.some(({ row }) => row.sends > 0)) return undefined;
  const current = await refreshed(call);
  const readings = await readRecords(parts);
  const stale = parts.flatMap(({ row }, index) => {
    const { version } = call.journal.requestOf(call.identity.tenant, row);
    const reading = readings[index];
    const hasChanged = version && reading && versionOf(call, reading.real) !== version;
    return hasChanged && !row.repeatsId ? index : [];
  });
  if (stale.length === 0) return void checkRowScopes(current, parts, readings);
  const message = `${stale.length} of ${parts.length} records changed after they were read, so nothing was sent. Read them again.`;
  return { code: 'stale', message, details: { stale, applied: [] } };
}

async function sendAll(parts: Part[]): Promise<CallOutcome> {
  const results: Json[] = [];
  for (const [failed, { call, row, permitted }] of parts.entries()) {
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
