// The state of a record that a write was based on, and how the record now differs from it.

import { isJsonObject, type Json } from '@bx/contract';
import { matchKey, type RecordPrint, treeWrites } from '@bx/journal';
import type { Call } from '../../call.js';
import { type EnteredWrite, mixedKey, placeKey, type Write } from '../write.js';
import { EXISTS, printOf, versionOf, withoutEnvelope } from './record-print.js';
import { NO_SUCH_RECORD, type Reading } from './record-reads.js';
import { findSeenRow, listKeyOf } from './seen-lists.js';

/** Links and OData's annotations, which depend on how a record was asked for. */
const ABOUT_THE_READ = /(^|\.)[@_]/;
/** What a system keeps about each change, which nobody can predict. */
export const BOOKKEEPING = /version|revision|etag|updated|modified|changed|timestamp|sync_?token/i;

export interface Baseline {
  print: RecordPrint;
  /** It is of what the code was given, and so scoped and masked. */
  isAsShown?: boolean;
  /** It has only some of the record's fields, as a row of a list does. */
  isPartial?: boolean;
  /** An earlier and fuller sight, which stands for the fields that this one lacks. */
  earlier?: Baseline;
}

export interface Seen {
  baseline?: Baseline;
  /** The session's last write to the record. */
  follows?: string;
}

/** The record as the session last read or wrote it, if it has. */
export async function lastSeen(write: Write, current: Reading): Promise<Seen> {
  const seen = await lastOf(await sightingsOf(write), write, current);
  return write.basedOn ? { ...seen, baseline: { print: write.basedOn } } : seen;
}

async function lastOf(
  sightings: treeWrites.Sighting[],
  write: Write,
  current: Reading,
): Promise<Seen> {
  const follows = sightings.find(({ kind }) => kind === 'write')?.id;
  // A caller who cannot read the record again would find it stale for ever.
  const { record } = write.facts;
  const mayRead = [record, record?.list].some(
    (read) => read && write.call.rights.mayUse(read.operation),
  );
  let latest: Baseline | undefined;
  for (const sighting of mayRead ? sightings : []) {
    if (latest && sighting.recordKey !== write.recordKey) continue;
    const baseline = await baselineFrom(write, sighting, current);
    if (baseline && !baseline.isPartial) {
      return { baseline: latest ? { ...latest, earlier: baseline } : baseline, follows };
    }
    latest ??= baseline;
  }
  return { baseline: latest, follows };
}

/** The record as it was previewed, or as a write of the session has left it since. */
export async function lastPreviewed(write: EnteredWrite, current: Reading): Promise<Seen> {
  const { print, follows, version } = write.request;
  const sightings = await sightingsOf(write);
  const own = sightings.find(({ kind }) => kind === 'write');
  if (own && own.id !== follows) return { baseline: await baselineFrom(write, own, current) };
  if (print) return { baseline: { print } };

  // An earlier release journalled this write: with a hash of its whole record, or with nothing.
  if (!version) return lastOf(sightings, write, current);
  const isSame = versionOf(write.call, current.real) === version;
  return isSame ? {} : { baseline: { print: { format: 1, fields: {} } } };
}

export function changedFields(call: Call, baseline: Baseline, reading: Reading): string[] {
  const { print, isAsShown, isPartial, earlier } = baseline;
  const now = printOfReading(call, reading, isAsShown ? 'comparable' : 'real').fields;
  const isComparable = (field: string): boolean => {
    if (!isPartial && !print.isPredicted) return true;
    const isInBoth = Object.hasOwn(now, field) && Object.hasOwn(print.fields, field);
    return (
      isInBoth && !ABOUT_THE_READ.test(field) && !(print.isPredicted && BOOKKEEPING.test(field))
    );
  };
  const changed = Object.keys({ ...print.fields, ...now }).filter(
    (field) => print.fields[field] !== now[field] && isComparable(field),
  );
  const changedEarlier = earlier ? changedFields(call, earlier, reading) : [];
  return [...changed, ...changedEarlier.filter((field) => !Object.hasOwn(print.fields, field))];
}

/** The fields to which a write gives a value other than the baseline's. */
export function fieldsSetBy({ call, facts, shownFacts }: Write, baseline: Baseline): string[] {
  const body = (baseline.isAsShown ? shownFacts : facts).applyTo(null);
  return Object.entries(printOf(call, body).fields)
    .filter(([field, value]) => field !== EXISTS && baseline.print.fields[field] !== value)
    .map(([field]) => field);
}

function printOfReading(call: Call, reading: Reading, view: 'comparable' | 'real'): RecordPrint {
  return ((reading.prints ??= {})[view] ??= printOf(call, reading[view]));
}

function sightingsOf({ call, recordKey, shownFacts }: Write): Promise<treeWrites.Sighting[]> {
  const { record } = shownFacts;
  const list = record?.list;
  const keys = [recordKey ?? '', ...(list ? [placeKey(call, list)] : [])];
  if (record?.alikeIn) keys.push(mixedKey(call, record.operation));
  const query = (): Promise<treeWrites.Sighting[]> =>
    treeWrites.listSightings(call.cell.sql, call.identity.sessionId, keys);
  return call.cell.rehearsal?.past.recall({ keys }, query) ?? query();
}

async function baselineFrom(
  write: Write,
  sighting: treeWrites.Sighting,
  current: Reading,
): Promise<Baseline | undefined> {
  const { id, kind, recordKey, matchKey: asked, sealedPrint } = sighting;
  const { call, shownFacts } = write;
  const { journal, identity } = call;
  if (kind === 'write') {
    return sealedPrint ? { print: journal.openPrint(identity.tenant, id, sealedPrint) } : undefined;
  }
  if (recordKey !== write.recordKey) return fromList(write, sighting, current);

  const outcome = await journal.outcomeOf(identity.tenant, id);
  if (!outcome) return undefined;
  if ('error' in outcome) {
    const wasAbsent = NO_SUCH_RECORD.includes(Number(outcome.error.details?.status));
    return wasAbsent ? { print: printOf(call, null) } : undefined;
  }
  // Further arguments, such as `select`, may have left fields out or added some.
  const { operation, args } = shownFacts.record ?? {};
  const isPartial = asked !== matchKey(operation?.name ?? '', args ?? {});
  return { print: printOf(call, outcome.result), isAsShown: true, isPartial };
}

/** Lists often leave a record's lines out or empty, so only a row's own values are compared. */
async function fromList(
  { call, shownFacts: { record } }: Write,
  read: treeWrites.Sighting,
  current: Reading,
): Promise<Baseline | undefined> {
  const now = withoutEnvelope(current.comparable);
  if (!record?.list || !isJsonObject(now)) return undefined;
  const key = listKeyOf(now, record);
  const row = key && (await findSeenRow(call, read, key, record));
  if (!row) return undefined;
  // A system that declares its kinds gives related records only on request, and then whole.
  if (record.operation.entity)
    return { print: printOf(call, row), isAsShown: true, isPartial: true };
  const isScalar = (value: Json): boolean => !Array.isArray(value) && !isJsonObject(value);
  const own = Object.fromEntries(Object.entries(row).filter(([, value]) => isScalar(value)));
  return { print: printOf(call, own), isAsShown: true, isPartial: true };
}
