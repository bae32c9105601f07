import { hash } from 'node:crypto';
import { BxError, type Json } from '@bx/contract';
import { type calls, matchKey, type RecordPrint, type WriteRequest } from '@bx/journal';
import type { Operation, WriteFacts } from '@bx/plugin';
import type { Call } from '../call.js';
import { assertOwnFailure, failureOf } from '../failure.js';
import type { PermittedCall } from '../permitted-call.js';

export interface Write {
  /** The session has read the record, and seen that it lacks what this write sets. */
  isSeenUndone?: boolean;
  /** For a part of a batch, a call of its own. */
  call: Call;
  permitted: PermittedCall;
  /** Its position in its batch. */
  place: number;
  /** With tokens restored, so they stay in the proxy. */
  facts: WriteFacts;
  /** With tokens as the code passed them. These may be stored and shown. */
  shownFacts: WriteFacts;
  /** Equal for the tree's reads and writes of one record. An act such as a payment has none. */
  recordKey?: string;
  /** For an undo: the record as it was when the write was worked out. */
  basedOn?: RecordPrint;
}

/** A write that has its place in the journal. */
export interface EnteredWrite extends Write {
  row: calls.CallRow;
  request: WriteRequest;
}

export function writeOf(call: Call, permitted: PermittedCall, place: number): Write {
  const { connector, operation, args, clearArgs } = permitted;
  const facts = connector.inspectWrite(operation, clearArgs);
  const shownFacts = connector.inspectWrite(operation, args);
  const { record, setsState, path } = shownFacts;
  const [connectorName = ''] = operation.name.split('.');
  const recordKey = record
    ? placeKey(call, record)
    : setsState
      ? treeKey(call, matchKey(connectorName, path))
      : undefined;
  return { call, permitted, place, facts, shownFacts, recordKey };
}

/** Names what a read shows: one record, or one list. */
export function placeKey(call: Call, read: { operation: Operation; place: Json }): string {
  return treeKey(call, matchKey(read.operation.name, read.place));
}

/** Stands for all of a connector's reads that may show any of its records. */
export function mixedKey(call: Call, { name }: Operation): string {
  return treeKey(call, `mixed ${name.split('.')[0]}`);
}

export function treeKey({ identity }: Call, key: string): string {
  return hash('sha256', identity.rootSessionId + key);
}

/** Only a write's own call knows which values were restored for it, and must be masked again. */
export function withoutEchoes(call: Call, error: unknown): BxError {
  assertOwnFailure(error);
  const { code, message, details } = failureOf(call, error);
  return new BxError(code, message, { details });
}
