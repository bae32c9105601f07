import type { WriteRequest } from '@bx/journal';
import { isJsonObject, type Json } from '@bx/json';
import { rulesOver } from '@bx/policy';
import { type Call, maskerFor } from '../call.js';
import type { PermittedCall } from '../permitted-call.js';
import { type Reading, versionOf } from './record-reads.js';

/** No field has this name, so such a token is never restored into an argument. */
const REVIEW_FAMILY = '#review';

export interface PlannedWrite {
  /** For a write of a change set, a call of its own. */
  call: Call;
  permitted: PermittedCall;
  request: WriteRequest;
  /** A role lets it go without approval. A rule may still ask for one. */
  isUnattended: boolean;
}

/** True if anyone's row scope covers the write: its caller's, or perhaps its approver's. */
export function isUnderRowRules({ platform, identity }: Call, permitted: PermittedCall): boolean {
  const roles = platform.config.tenants.get(identity.tenant)?.roles.values() ?? [];
  const record = recordReadOf(permitted);
  return [...roles].some((role) => rulesOver(role, permitted.operation.name, record).length > 0);
}

/**
 * Refuses a write whose record is outside the caller's rows, before it or after it. Returns whether
 * a role lets it go unattended. `before` is undefined if the record was not read.
 */
export function checkRowScope(
  { rights }: Call,
  permitted: PermittedCall,
  before: Json | undefined,
): boolean {
  const { operation, connector, clearArgs } = permitted;
  const { fields, applyTo } = connector.inspectWrite(operation, clearArgs);
  // A parameter can move a record just as a body field can.
  const { body, ...named } = fields;
  const applied = applyTo(before ?? null);
  const after = isJsonObject(applied) ? { ...applied, ...named } : applied;

  const record = recordReadOf(permitted);
  const scope = rights.rowScope(operation, record);
  if (!scope.admitsWrite(before, after)) throw scope.writeRefusal(before);
  return rights.unattendedScope(operation, record).admitsWrite(before, after);
}

/** The write with its record before and after, under the caller's masks. */
export function previewOf(call: Call, permitted: PermittedCall, reading?: Reading): WriteRequest {
  const { operation, connector, args, clearArgs } = permitted;
  const { applyTo } = connector.inspectWrite(operation, args);
  const masker = maskerFor(call);
  const request: WriteRequest = { arguments: args, record: recordReadOf(permitted) };
  if (!reading) request.after = masker.mask(applyTo(null));
  else if (reading.readable !== undefined) {
    request.before = reading.shown;
    request.after = masker.mask(applyTo(reading.readable));
  }
  if (reading)
    Object.assign(request, { etag: reading.etag, version: versionOf(call, reading.real) });

  const after = connector.inspectWrite(operation, clearArgs).applyTo(reading?.real ?? null);
  return withReview(call, request, { arguments: clearArgs, before: reading?.real, after });
}

/** The write by its arguments alone. */
export function requestOf(call: Call, { args, clearArgs }: PermittedCall): WriteRequest {
  return withReview(call, { arguments: args }, { arguments: clearArgs });
}

/** An approver's masks are their own, so whatever the caller's hide is kept, in the vault. */
function withReview(call: Call, request: WriteRequest, real: WriteRequest): WriteRequest {
  const textOf = (one: WriteRequest): string =>
    JSON.stringify([one.arguments, one.before, one.after]);
  if (call.identity.dryRun || textOf(real) === textOf(request)) return request;
  return {
    ...request,
    review: call.tokens.issue({ ...real, callId: call.id }, REVIEW_FAMILY),
  };
}

function recordReadOf({ connector, operation, clearArgs }: PermittedCall): string | undefined {
  return connector.inspectWrite(operation, clearArgs).record?.operation.name;
}
