import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import { failureWithin } from '../write-replies.js';
import { anyOf, fieldsAround, plainName, valueAt } from './envelope.js';
import { incompleteList } from './list-check.js';

const OUTCOME = anyOf('(err|error|status|result|return|ret)?code status ret errno');
const SUCCESS = /^(0+|20[04]|ok|success(ful)?)$/i;
const FAILURE = /^(-\d+|[45]\d\d|fail(ed|ure)?|error|unauthori[sz]ed)$/i;
/** How a system says that it has no such parameter, or no such page. */
const NOT_TAKEN = [400, 404, 422];

/** Catches a page that reports a failure under HTTP 200, which would pass for the end of its list. */
export class PageErrors {
  private firstOutcomes: Map<string, string> | undefined;

  check(body: Json, rowsPath: string[]): void {
    const fields = fieldsAround(body, rowsPath);
    const rows = valueAt(body, rowsPath);
    const outcomes = outcomesOf(fields);
    const first = (this.firstOutcomes ??= outcomes);
    // Each system has its own codes, but the first page showed which one means success.
    const isBad = ([key, code]: [string, string]): boolean =>
      FAILURE.test(code) || (code !== first.get(key) && !SUCCESS.test(code));
    const isEmpty = !Array.isArray(rows) || rows.length === 0;

    const said = Object.entries(fields).filter(([, value]) => !SUCCESS.test(scalarText(value)));
    const hasFailed =
      failureWithin(Object.fromEntries(said), undefined, []) ||
      (isEmpty && [...outcomes].some(isBad));
    if (hasFailed) throw incompleteList('a page came with errors', fields);
    if (isErrorRow(rows)) throw incompleteList('a page came with errors', rows);
  }
}

export function saysSuccess(fields: JsonObject): boolean {
  const hasVerdict = fields.success === true || fields.ok === true;
  return hasVerdict || [...outcomesOf(fields).values()].some((code) => SUCCESS.test(code));
}

/** Undefined if the system turns down a request that bx made only to learn how it pages. */
export async function unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof UpstreamError && NOT_TAKEN.includes(error.facts.status ?? 0)) return;
    throw error;
  }
}

function outcomesOf(fields: JsonObject): Map<string, string> {
  const stated = Object.entries(fields).filter(
    ([key, value]) => OUTCOME.test(plainName(key)) && value !== null && value !== '',
  );
  return new Map(stated.map(([key, value]) => [key, scalarText(value)]));
}

/** Kingdee reports an error as the only cell of a table. */
function isErrorRow(rows: Json | undefined): boolean {
  const [row, other] = Array.isArray(rows) ? rows : [];
  const cell = Array.isArray(row) && other === undefined ? row[0] : undefined;
  return isJsonObject(cell) && valueAt(cell, ['Result', 'ResponseStatus', 'IsSuccess']) === false;
}
