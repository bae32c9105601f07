import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { FieldUse, Operation, Reach } from '@bx/plugin';
import { checkArgumentNames, refuseArguments } from '../keyword-arguments.js';
import { optionsOf } from './describe-route.js';
import { conform, invalid } from './encode.js';
import { isNavigation, leavesOf, type Member, type Shape } from './metadata/model.js';
import { decimalsOf, Query } from './query/query.js';
import { inputsOf, isSettable, keysOf, type Route } from './routes.js';

export type Endpoint = Route & { operation: Operation };

/** A call's arguments, each in its place. They are not yet checked against their types. */
export interface BoundCall {
  keys: JsonObject;
  /** By the names that the service uses. */
  inputs: JsonObject;
  /** Fields that came back from a read, and that this write cannot set. */
  readOnly: JsonObject;
  options: JsonObject;
}

export function bindCall(route: Endpoint, args: JsonObject): BoundCall {
  const { operation, verb } = route;
  const [keys, inputs, options] = [keysOf(route), inputsOf(route), optionsOf(route) as string[]];
  const call: BoundCall = { keys: {}, inputs: {}, readOnly: {}, options: {} };
  for (const [name, value] of Object.entries(args)) {
    const input = inputs.get(name);
    if (keys.has(name)) call.keys[name] = value;
    else if (options.includes(name)) call.options[name] = value;
    else if (!input) checkArgumentNames(operation, { [name]: value });
    else if (isSettable(input, verb)) call.inputs[input.name] = value;
    else if (verb === 'update') call.readOnly[input.name] = value;
    else throw refuseArguments(operation, `The system sets ${name} itself. Leave it out.`, name);
  }
  const missing = operation.parameters.find(
    ({ name, required }) => required && (args[name] ?? null) === null,
  );
  if (missing) throw refuseArguments(operation, `${missing.name} is required.`);
  return call;
}

/** As reads would show them. A token is of no type, so with `isLenient` what does not conform stays. */
export function conformAll(
  values: JsonObject,
  members: Iterable<[string, Member]>,
  isLenient = false,
): JsonObject {
  const conformed = { ...values };
  for (const [name, member] of members) {
    const value = values[name];
    try {
      if (value !== undefined) conformed[name] = conform(value, member, name);
    } catch (error) {
      if (!isLenient) throw error;
    }
  }
  return conformed;
}

export function membersOf(route: Route): [string, Member][] {
  return [...inputsOf(route).values()].map((member) => [member.name, member]);
}

function topOf({ options: { top = null } }: BoundCall): number | undefined {
  if (top === null) return undefined;
  if (typeof top === 'number' && Number.isSafeInteger(top) && top > 0) return top;
  throw invalid('top must be a whole number from 1.');
}

export function reachOf(route: Endpoint, call: BoundCall): Reach {
  const { operation, shape, routine } = route;
  const { decimals: declared = [] } = operation.returns;
  if (routine || !shape) {
    const isBare = !!routine?.result && !routine.result.shape;
    return {
      arguments: [],
      uses: boundsIn(route, call),
      isBare,
      isMixed: true,
      decimals: declared,
    };
  }
  const query = Query.of(shape, call.options);
  const written = nestedIn(call.inputs, shape, []);
  return {
    arguments: Object.keys(call.options),
    uses: [...query.uses, ...written.map(([use]) => use)],
    isMixed:
      !query.apply &&
      !route.navigation?.link.isContained &&
      (query.expand.size > 0 || !!route.navigation),
    summarisedBy: query.apply && 'apply',
    first: topOf(call),
    decimals: [
      ...declared,
      ...query.decimals,
      ...written.flatMap(([{ path }, inner]) =>
        decimalsOf(inner).map((one) => [...path, one].join('.')),
      ),
    ],
  };
}

/** The related records that a deep insert or update writes, or links to. */
export function nestedIn(record: Json, shape: Shape, above: string[]): [FieldUse, Shape][] {
  return Object.entries(isJsonObject(record) ? record : {}).flatMap(([name, value]) => {
    const member = shape.members.get(name);
    if (!isNavigation(member)) return [];
    const path = [...above, name];
    const how = member.link.isOwned ? 'written' : 'tested';
    const use: FieldUse = { argument: path[0] ?? name, path, how, within: 0 };
    return [
      [use, member.shape],
      ...[value].flat().flatMap((one) => nestedIn(one, member.shape, path)),
    ];
  });
}

/** `ordersAbove(min=5000)` does not say what it compares, so it may be any amount of its records. */
function boundsIn({ routine, operation }: Endpoint, { inputs }: BoundCall): FieldUse[] {
  const shape = operation.effect === 'read' ? routine?.result?.shape : undefined;
  if (!routine || !shape) return [];
  const isAmount = ({ type }: Member): boolean => /^(Decimal|Double|Single)$/.test(type);
  const amounts = leavesOf(shape).filter(([, leaf]) => isAmount(leaf));
  return routine.parameters
    .filter((one) => isAmount(one) && one.name in inputs && !shape.members.has(one.name))
    .flatMap(({ name }) =>
      amounts.map(([path]): FieldUse => ({ argument: name, path, how: 'tested', within: 0 })),
    );
}
