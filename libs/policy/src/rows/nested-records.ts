import { isJsonObject, isRawNumber, type Json, type JsonObject } from '@bx/contract';
import { jsonIn, mayBeJson } from '../masks/json-text.js';
import { isBareId, ROWS_KEY, SUMMARIES, wordsOf } from './kinds/vocabulary.js';
import type { Lookout } from './lookout.js';

/** What each role looks out for. A record stays if any one role lets it. */
type Roles = Lookout[][];

/** Takes the records that no role admits out of a value: from an array, or leaving null. */
export class NestedRecords {
  /** Why the value cannot be made safe by taking records out. */
  objection: string | undefined;

  /** The value is known to be admitted itself. It comes back as the same object if nothing goes. */
  prune(value: Json, roles: Roles): Json {
    if (!isJsonObject(value)) return this.within(value, '', roles) ?? null;
    const anyRole = roles[0] ?? [];
    let kept = value;
    for (const key in value) {
      const item = value[key] ?? null;
      if (!mayHoldRecords(item) && !mayObjectTo(anyRole, key, item)) continue;
      const left = this.within(item, key, roles) ?? null;
      if (left !== item) kept = { ...kept, [key]: left };
    }
    return kept === value ? value : withoutFigures(kept, roles.flat());
  }

  /** The same for a value under `key`, which may itself be such a record. */
  within(value: Json, key: string, roles: Roles): Json | undefined {
    const objections = roles.map((lookouts) => firstObjection(lookouts, key, value));
    if (objections.every(Boolean)) {
      this.objection ??= objections[0];
      return undefined;
    }
    if (typeof value === 'string') return this.withinText(value, key, roles);
    if (Array.isArray(value)) {
      const items = value.map((item) => this.within(item, key, roles));
      const isWhole = items.every((item, place) => item === value[place]);
      return isWhole ? value : items.filter((item) => item !== undefined);
    }
    if (!isJsonObject(value)) return value;

    const admitting = roles.filter((lookouts) =>
      lookouts.every(
        (lookout) =>
          !lookout.claimsNested(value, key) ||
          isPageOf(lookout, key, value) ||
          lookout.test.admits(value),
      ),
    );
    if (admitting.length === 0) return undefined;
    const isPage = admitting.flat().some((lookout) => isPageOf(lookout, key, value));
    return isPage ? this.prunePage(value, key, admitting) : this.prune(value, admitting);
  }

  /** The rows of `orders: { results: […] }` are orders too. */
  private prunePage(page: JsonObject, key: string, roles: Roles): JsonObject {
    const members = Object.entries(page).map(([name, item]): [string, Json] => [
      name,
      this.within(item, Array.isArray(item) ? key : name, roles) ?? null,
    ]);
    const isWhole = members.every(([name, item]) => item === page[name]);
    return isWhole ? page : withoutFigures(Object.fromEntries(members), roles.flat());
  }

  private withinText(text: string, key: string, roles: Roles): string | undefined {
    const data = jsonIn(text);
    if (data === undefined) return text;
    const left = this.within(data, key, roles);
    return left === data ? text : left === undefined ? undefined : JSON.stringify(left);
  }
}

/** A count or a total beside records that were dropped would still take them in. */
export function withoutFigures(object: JsonObject, lookouts: Lookout[]): JsonObject {
  const isRecord = Object.keys(object).some(isBareId);
  const isFigure = (key: string): boolean =>
    isRecord
      ? lookouts.some((lookout) => lookout.heldBy(key.replace('@odata', '')) === 'figure')
      : wordsOf(key).some((word) => SUMMARIES.has(word));
  const isAmount = (value: Json): boolean =>
    isRawNumber(value) || typeof value === 'number' || typeof value === 'string';
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [
      key,
      isAmount(value) && isFigure(key) ? null : value,
    ]),
  );
}

/** Runs for every field of every row, and so makes no closure. */
function mayObjectTo(lookouts: Lookout[], key: string, value: Json): boolean {
  for (const lookout of lookouts) if (lookout.mayObjectTo(key, value)) return true;
  return false;
}

function firstObjection(lookouts: Lookout[], key: string, value: Json): string | undefined {
  for (const lookout of lookouts) {
    const objection = lookout.objectionTo(key, value);
    if (objection) return objection;
  }
  return undefined;
}

function isPageOf(lookout: Lookout, key: string, object: JsonObject): boolean {
  if (!lookout.isNamedBy(key) || lookout.test.recognises(object)) return false;
  const keys = Object.keys(object);
  return (
    !keys.some(isBareId) && keys.some((one) => ROWS_KEY.test(one) && Array.isArray(object[one]))
  );
}

function mayHoldRecords(value: Json): boolean {
  return typeof value === 'string' ? mayBeJson(value) : typeof value === 'object';
}
