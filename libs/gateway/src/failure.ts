import { BxError, isJsonObject, type Json, scalarText } from '@bx/contract';
import type { CallOutcome } from '@bx/journal';
import { UpstreamError } from '@bx/plugin';
import { isOutage } from '@bx/runtime';
import { type Call, maskerFor } from './call.js';

const MAX_BODY_CHARS = 1000;
/** Each masked value of a body is searched for in all of it. */
const MAX_SEARCHED_CHARS = 100_000;

const NOT_OUTCOMES = ['cell_ended', 'audit_unavailable', 'in_doubt'];
const WITHHELD_BODY = "[the system's words are withheld, since they cannot be masked]";

export type CallFailure = Extract<CallOutcome, { error: unknown }>['error'];

/** Rethrows what is not the call's own failure, and so must not become its outcome. */
export function assertOwnFailure(error: unknown): asserts error is BxError {
  const isOwn = error instanceof BxError && !NOT_OUTCOMES.includes(error.code);
  if (!isOwn || isOutage(error)) throw error;
}

/** The error as the code, the journal and the audit log may see it. */
export function failureOf(call: Call, error: BxError): CallFailure {
  const { code, details } = error;
  const masker = maskerFor(call);
  const message = masker.maskMessage(error.message);
  const body = error instanceof UpstreamError ? error.facts.body : undefined;
  if (!body || !mayShow(call, body, details.status as number | undefined))
    return { code, message, details };

  if (cannotMask(call, body)) return { code, message: `${message}: ${WITHHELD_BODY}`, details };

  const text = masker.maskErrorBody(body);
  const shown = text.length > MAX_BODY_CHARS ? `${text.slice(0, MAX_BODY_CHARS)} [cut]` : text;
  return { code, message: `${message}: ${shown}`, details };
}

/** An error's body may hold records: the one in conflict, or the rows of a partial answer. */
function mayShow(
  { directory, identity, name, args, rights }: Call,
  body: Json,
  status?: number,
): boolean {
  const operation = directory.operationsOf(identity.tenant).find((one) => one.name === name);
  const scope = operation && rights.rowScope(operation, isJsonObject(args) ? args : {});
  return !!scope?.mayShowError(body, status);
}

/** Plain text has no fields, and so nothing that says which of its words are masked values. */
function cannotMask({ rights: { masks }, tokens }: Call, body: Json): boolean {
  // An undo can send values that a caller with no masks may not read either.
  if (masks.isEmpty) return tokens.hasRestored;
  const isPlain = typeof body === 'string' && masks.hasFields;
  return isPlain || tokens.mayMissEchoes || scalarText(body).length > MAX_SEARCHED_CHARS;
}
