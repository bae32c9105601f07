import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import { failureWithin } from '../write-replies.js';
import { anyOf, fieldsAround, plainName, valueAt, withGroups, yesOrNo } from './envelope.js';
import { incompleteList } from './list-check.js';

const OUTCOME = anyOf('(err|error|status|result|return|ret)?code status ret errno ack');
const SUCCESS = /^(0+|20[04]|ok|success(ful)?)$/i;
const FAILURE = /^(-\d+|[45]\d\d|fail(ed|ure)?|error|unauthori[sz]ed)$/i;
/** Each of these, when true, says that rows are missing. */
const FLAWED = anyOf('(has|is)errors? timedout (is)?(incomplete|partial)(results?)?');
const MESSAGE = anyOf('(err|error)?(message|msg) detail');
const COMPLAINT =
  /rate.?limit|too many|quota|expired|error|fail|timed? ?out|busy|unavailable|denied|unauthori[sz]ed|try again|失败|错误|异常|超时|过期|频繁|繁忙/i;
/** How a system says that it has no such parameter, or no such page. */
const NOT_TAKEN = [400, 404, 422];

/** Catches a page that reports a failure under HTTP 200, which would pass for the end of its list. */
export class PageErrors {
  private first: { outcomes: Map<string, string>; fields: JsonObject; row?: Json } | undefined;

  check(body: Json, rowsPath: string[]): void {
    const fields = fieldsAround(body, rowsPath);
    const rows = valueAt(body, rowsPath);
    const outcomes = outcomesOf(fields);
    const [row, other] = Array.isArray(rows) ? rows : [];
    const first = (this.first ??= { outcomes, fields, row });
    // Each system has its own codes, but the first page showed which one means success.
    const isBad = ([key, code]: [string, string]): boolean =>
      FAILURE.test(code) || (code !== first.outcomes.get(key) && !SUCCESS.test(code));
    const complains = ([key, value]: [string, Json]): boolean =>
      key === 'success'
        ? yesOrNo(value) === false && yesOrNo(first.fields.success) === true
        : MESSAGE.test(plainName(key)) &&
          COMPLAINT.test(scalarText(value).replace(/\bno errors?\b/i, '')) &&
          value !== first.fields[key];

    const said = Object.entries(fields).filter(([, value]) => !SUCCESS.test(scalarText(value)));
    const hasFailed =
      failureWithin(Object.fromEntries(said), undefined, []) ||
      withGroups(fields).some(([key, value]) => FLAWED.test(plainName(key)) && value === true) ||
      (row === undefined && ([...outcomes].some(isBad) || Object.entries(fields).some(complains)));
    if (hasFailed) throw incompleteList('a page came with errors', fields);
    const isLoneError =
      other === undefined && (isErrorCell(row) || (isError(row) && !isError(first.row)));
    if (isLoneError) throw incompleteList('a page came with errors', rows);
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
  const stated = withGroups(fields).filter(
    ([key, value]) => OUTCOME.test(plainName(key)) && value !== null && value !== '',
  );
  return new Map(stated.map(([key, value]) => [key, scalarText(value)]));
}

function isError(row: Json | undefined): boolean {
  const keys = Object.keys(isJsonObject(row) ? row : {}).map(plainName);
  return (
    keys.some((key) => key.startsWith('err')) &&
    keys.every((key) => /^err|^(message|code|fields)$/.test(key))
  );
}

/** Kingdee reports an error as the only cell of a table. */
function isErrorCell(row: Json | undefined): boolean {
  const cell = Array.isArray(row) ? row[0] : undefined;
  return isJsonObject(cell) && valueAt(cell, ['Result', 'ResponseStatus', 'IsSuccess']) === false;
}
