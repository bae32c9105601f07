// What the session's own write does to a record, which is the baseline of its next write there.

import { isJsonObject, type Json } from '@bx/contract';
import { treeWrites } from '@bx/journal';
import type { Reply } from '@bx/plugin';
import { assertOwnFailure } from '../../failure.js';
import type { EnteredWrite, Write } from '../write.js';
import { EXISTS, printOf, withoutEnvelope } from './record-print.js';
import { readRecord } from './record-reads.js';

/** Stored before the send, so that a write whose reply never comes leaves a baseline too. */
export function expectationOf(
  write: EnteredWrite,
  before: Json | undefined,
): { recordKey: string; sealedPrint: Buffer } | undefined {
  const { call, recordKey, row } = write;
  if (!recordKey || before === undefined) return undefined;
  const print = { ...printOf(call, predicted(write, before)), isPredicted: true };
  return { recordKey, sealedPrint: call.journal.sealPrint(call.identity.tenant, row.id, print) };
}

/** Stores what an applied write did leave: its reply if that is the record, or else a fresh read. */
export async function noteWhatWasLeft(
  write: EnteredWrite,
  before: Json,
  reply: Reply,
  mayRead: boolean,
): Promise<void> {
  const { call, row } = write;
  const expected = predicted(write, before);
  try {
    const isRecord =
      reply.kind === 'value' &&
      [expected, withoutEnvelope(before)].some((one) =>
        hasSameFields(withoutEnvelope(reply.value), one),
      );
    const left = isRecord ? reply.value : mayRead ? (await readRecord(write))?.real : undefined;
    if (left === undefined) return;
    const sealed = call.journal.sealPrint(call.identity.tenant, row.id, printOf(call, left));
    await treeWrites.setPrint(call.cell.sql, row.id, sealed);
  } catch (error) {
    // The expectation stands, and can only make the next write stale.
    assertOwnFailure(error);
  }
}

/** By this an undo knows whether a new record has been changed since. */
export async function noteWhatWasCreated(
  { call, facts, row }: EnteredWrite,
  reply: Reply,
): Promise<void> {
  const [given, made] = [
    facts.applyTo(null),
    reply.kind === 'value' && withoutEnvelope(reply.value),
  ];
  if (!isJsonObject(made)) return;
  const print = printOf(call, { ...(isJsonObject(given) && given), ...made });
  const sealed = call.journal.sealPrint(call.identity.tenant, row.id, {
    ...print,
    isPredicted: true,
  });
  await treeWrites.setPrint(call.cell.sql, row.id, sealed);
}

/** Whether a record has every value that the write gives it, so that sending it would undo nothing. */
export function showsWrite({ call, facts }: Write, record: Json): boolean {
  const body = facts.applyTo(null);
  if (body === null) return facts.setsState && record === null;
  const now = printOf(call, record).fields;
  const given = Object.entries(printOf(call, body).fields).filter(([field]) => field !== EXISTS);
  return given.length > 0 && given.every(([field, value]) => now[field] === value);
}

/** An act with no body, such as closing an order, leaves a record that differs in unknown ways. */
export function predicted({ facts }: Write, before: Json): Json {
  const after = facts.applyTo(withoutEnvelope(before));
  return after === null && !facts.setsState ? before : after;
}

function hasSameFields(one: Json, other: Json): boolean {
  if (!isJsonObject(one) || !isJsonObject(other)) return false;
  const names = Object.keys(one);
  return names.length === Object.keys(other).length && names.every((name) => name in other);
}
