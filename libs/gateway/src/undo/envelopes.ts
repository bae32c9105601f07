// Many systems wrap a record, as in `{ "data": … }` or `{ "order": …, "meta": … }`, and some want
// the body of a write wrapped too.

import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { WriteFacts } from '@bx/plugin';

const ABOUT_THE_REPLY =
  /^(meta|links|included|jsonapi|code|msg|message|success|ok|errors?|err_?(code|msg)|(request|trace)_?id)$/i;

export function recordIn(reply: Json): Json {
  return wrapping(reply)?.record ?? reply;
}

/** What a read should show after the write, if it showed `before`. */
export function shownAfter({ applyTo }: WriteFacts, before: Json): Json {
  const [read, sent] = [wrapping(before), wrapping(applyTo(null))];
  if (!read) return applyTo(before);
  const after = sent?.key === read.key ? { ...read.record, ...sent.record } : applyTo(read.record);
  return isJsonObject(after) ? { ...(before as JsonObject), [read.key]: after } : after;
}

function wrapping(value: Json): { key: string; record: JsonObject } | undefined {
  const entries = isJsonObject(value) ? Object.entries(value) : [];
  const [only, another] = entries.filter(([key]) => !ABOUT_THE_REPLY.test(key));
  return only && !another && isJsonObject(only[1]) ? { key: only[0], record: only[1] } : undefined;
}
