import { signatureOf } from '@bx/catalog';
import { BxError, didYouMean } from '@bx/errors';
import { isJsonObject, isRawNumber, type Json, type JsonObject, parseJson } from '@bx/json';
import type { Argument, Route } from './route.js';

export interface BoundArguments {
  parameters: Map<Argument, Json>;
  body?: Json;
}

export function invalidArguments({ operation }: Route, problem: string): BxError {
  const message = `${problem} The signature is bx.${signatureOf(operation).slice(0, 1000)}`;
  return new BxError('invalid_arguments', message);
}

/** Sorts keyword arguments into parameters and a body. */
export function bindArguments(route: Route, args: JsonObject): BoundArguments {
  const parameters = new Map<Argument, Json>();
  const fields = new Map<string, Json>();
  let whole: Json | undefined;

  for (const [name, value] of Object.entries(args)) {
    const argument =
      route.arguments.find((one) => one.name === name) ??
      route.arguments.find((one) => one.wireName === name);
    if (value === null && meansAbsent(route, name, argument)) continue;
    // A field may itself be called `body`, as in a note or a message.
    if (name === 'body' && route.body && (!argument || isJsonObject(value))) whole = value;
    else if (argument?.location === 'body') fields.set(argument.wireName, tidy(argument, value));
    else if (argument && value !== null) parameters.set(argument, tidy(argument, value));
    else if (!argument && route.body?.isFreeForm) fields.set(name, value);
    else if (!argument) throw invalidArguments(route, describeUnknown(route, name));
  }

  if (whole !== undefined && fields.size > 0) {
    throw invalidArguments(route, 'Pass either body= or single fields, not both.');
  }
  if (whole !== undefined || !route.body) return { parameters, body: whole };

  // `PUT /sites/{code}` may want the code in its body too; `body=` can give a different one.
  for (const [{ wireName }, value] of parameters) {
    if (route.body.schema.required?.includes(wireName)) fields.set(wireName, value);
  }
  const needsBody = fields.size > 0 || route.body.required || route.body.schema.required?.length;
  return { parameters, body: needsBody ? Object.fromEntries(fields) : undefined };
}

/** The signature shows `= None` for all that is optional, also where the API takes no null. */
function meansAbsent(route: Route, name: string, argument: Argument | undefined): boolean {
  if (!argument) return name === 'body' && !!route.body;
  return !argument.required && !argument.isNullable;
}

/** pandas turns integers into floats at the slightest cause, and 7.0 is not a valid id. */
function tidy(argument: Argument, value: Json): Json {
  if (!argument.isInteger || !isRawNumber(value)) return value;
  return parseJson(value.rawJSON.replace(/^(-?\d{1,15})\.0+$/, '$1'));
}

function describeUnknown({ paging, arguments: known }: Route, name: string): string {
  if (name === paging?.position || name === paging?.limit) {
    return `Leave out "${name}": every page is fetched for you.`;
  }
  const names = known.map((argument) => argument.name);
  return `There is no argument "${name.slice(0, 100)}".${didYouMean(name, names)}`;
}
