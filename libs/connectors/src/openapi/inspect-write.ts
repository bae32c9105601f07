import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { WriteFacts } from '@bx/plugin';
import type { BoundArguments } from './bind-arguments.js';
import { argumentName } from './operation-names.js';
import type { Route } from './route.js';

/** Headers that tell one request from the next, and say nothing of what it asks for. */
export const PER_REQUEST_HEADER = /idempoten|(request|correlation|trace)-?id|^if-/i;

/** What a write asks for, and what it should make of its record. */
export function inspectWrite(route: Route, bound: BoundArguments): Omit<WriteFacts, 'record'> {
  const { body = null, readOnly } = bound;
  const parameters = [...bound.parameters].filter(
    ([{ location, wireName }]) => location !== 'header' || !PER_REQUEST_HEADER.test(wireName),
  );
  const inPath = parameters.filter(([{ location }]) => location === 'path');
  return {
    fields: fieldsOf(route, bound),
    content: [Object.fromEntries(parameters.map(([{ name }, value]) => [name, value])), body],
    readOnly,
    path: route.path.replace(/\{([^}]+)\}/g, (_match, name: string) =>
      JSON.stringify(inPath.find(([{ wireName }]) => wireName === name)?.[1]),
    ),
    setsState: route.method !== 'POST',
    applyTo: (before) => {
      if (route.method === 'DELETE') return null;
      if (!isJsonObject(before) || !isJsonObject(body)) return body;
      return { ...(route.method === 'PUT' ? beyondReach(route, before) : before), ...body };
    },
  };
}

/** A body field wins over a parameter of its name, since it is what will be stored. */
export function fieldsOf(route: Route, { parameters, body = null }: BoundArguments): JsonObject {
  const inBody = Object.entries(isJsonObject(body) ? body : {});
  return Object.fromEntries<Json>([
    ['body', body],
    ...[...parameters].map(([{ name }, value]) => [name, value] as const),
    ...inBody.map(([name, value]) => [argumentName(name), value] as const),
    // A declared field cannot be hidden behind another spelling that has the same keyword.
    ...inBody
      .filter(([name]) => route.arguments.some(({ wireName }) => wireName === name))
      .map(([name, value]) => [argumentName(name), value] as const),
  ]);
}

/** The fields of a record that a PUT cannot set, and so does not replace. */
function beyondReach({ body, arguments: all }: Route, record: JsonObject): JsonObject {
  const isSettable = (name: string): boolean =>
    body?.takes === 'fields'
      ? all.some(({ wireName, location }) => location === 'body' && wireName === name)
      : !body?.readOnlyFields.includes(name);
  return Object.fromEntries(Object.entries(record).filter(([name]) => !isSettable(name)));
}
