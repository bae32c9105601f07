import { type BxError, didYouMean, isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { refuseArguments } from '../keyword-arguments.js';
import { plainName } from '../paging/envelope.js';
import { pagingParameters } from '../paging/paging-plan.js';
import { conform } from './conform-value.js';
import type { OpenApiDocument } from './document.js';
import { argumentName } from './operation-names.js';
import { type Argument, planOf, type Route } from './route.js';

export interface BoundArguments {
  parameters: Map<Argument, Json>;
  body?: Json;
  /** Left out of the body. */
  readOnly: JsonObject;
}

export function invalidArguments({ operation }: Route, problem: string): BxError {
  return refuseArguments(operation, problem);
}

/**
 * Sorts keyword arguments into parameters and a body. A write that `hasRecord` may be given that
 * whole record, since its read-only fields can then be compared with the system's.
 */
export function bindArguments(
  document: OpenApiDocument,
  route: Route,
  args: JsonObject,
  hasRecord = false,
): BoundArguments {
  const readOnlyFields = (hasRecord && route.body?.readOnlyFields) || [];
  const readOnly: JsonObject = {};
  const parameters = new Map<Argument, Json>();
  const fields = new Map<string, Json>();
  let whole: Json | undefined;

  for (const [name, value] of Object.entries(args)) {
    const argument =
      route.arguments.find((one) => one.name === name) ??
      route.arguments.find((one) => one.wireName === name);
    const passedBack = readOnlyFields.find((one) => one === name || argumentName(one) === name);
    if (!argument && passedBack) {
      readOnly[passedBack] = value;
      continue;
    }
    if (value === null && meansAbsent(route, name, argument)) continue;
    // A field may itself be called `body`, as in a note or a message.
    if (name === 'body' && route.body && (!argument || isJsonObject(value))) whole = value;
    else if (argument?.location === 'body') fields.set(argument.wireName, value);
    else if (argument && value !== null)
      parameters.set(argument, conform(document, argument.schema, value));
    else if (!argument && route.body?.takes === 'any') fields.set(name, value);
    else if (!argument) throw refuseArguments(route.operation, describeUnknown(route, name), name);
  }

  if (whole !== undefined && fields.size > 0) {
    throw invalidArguments(route, 'Pass either body= or single fields, not both.');
  }
  if (isJsonObject(whole)) {
    const { left = [], kept = [] } = Object.groupBy(Object.entries(whole), ([name]) =>
      readOnlyFields.includes(name) ? 'left' : 'kept',
    );
    Object.assign(readOnly, Object.fromEntries(left));
    whole = Object.fromEntries(kept);
  }
  const body = whole === undefined ? bodyFrom(route, parameters, fields) : whole;
  return { parameters, body: body && conform(document, route.body?.schema, body), readOnly };
}

function bodyFrom(
  { body }: Route,
  parameters: Map<Argument, Json>,
  fields: Map<string, Json>,
): JsonObject | undefined {
  if (!body || body.takes === 'whole') return undefined;
  // `PUT /sites/{code}` may want the code in its body too; `body=` can give a different one.
  for (const [{ wireName }, value] of parameters) {
    if (body.requiredFields.includes(wireName)) fields.set(wireName, value);
  }
  const isNeeded = fields.size > 0 || body.required || body.requiredFields.length > 0;
  return isNeeded ? Object.fromEntries(fields) : undefined;
}

/** The signature shows `= None` for all that is optional, also where the API takes no null. */
function meansAbsent(route: Route, name: string, argument: Argument | undefined): boolean {
  if (!argument) return name === 'body' && !!route.body;
  return !argument.required && !argument.isNullable;
}

function describeUnknown(route: Route, name: string): string {
  const isAmong = (names: string[]): boolean =>
    names.some((one) => plainName(one) === (plainName(name) || name));
  if (isAmong(pagingParameters(planOf(route)))) {
    return `Leave out "${name}": every page is fetched for you. For the first rows only, call .first(n).`;
  }
  if (isAmong([...route.fixed.keys()].map((argument) => argument.name))) {
    return `Leave out "${name}": it is filled in for you.`;
  }
  const names = route.arguments.map((argument) => argument.name);
  return `There is no argument "${name.slice(0, 100)}".${didYouMean(name, names)}`;
}
