import type { Field, Operation, Parameter } from '@bx/plugin';
import { brief } from '../openapi/describe-route.js';
import { NUMBER_TYPES } from './decode.js';
import {
  leavesOf,
  type Member,
  navigationsOf,
  type Shape,
  type Version,
} from './metadata/model.js';
import { decimalsOf } from './query/query.js';
import { inputsOf, isSettable, keysOf, type Route } from './routes.js';

const MAX_LABEL_CHARS = 80;
const MAX_NESTING = 2;
const TYPES: Record<string, string> = {
  ...{ Decimal: 'Decimal', Double: 'float', Single: 'float', Boolean: 'bool', Guid: 'uuid str' },
  ...{ Date: 'date str', DateTime: 'date-time str', DateTimeOffset: 'date-time str' },
  ...{ Time: 'time str', TimeOfDay: 'time str', Record: 'dict', Untyped: 'Any' },
};
const SUMMARIES = {
  list: 'Lists',
  count: 'Counts',
  get: 'Reads one of',
  create: 'Creates one of',
  update: 'Changes the given fields of one of',
  delete: 'Deletes one of',
};
const OPTIONS = {
  filter: "OData: \"a eq 'x' and (b gt 5 or day ge 2026-01-31) and contains(c,'y')\"",
  select: 'Only these fields, and the keys: "a,b"',
  expand: 'Joins related records: "r,s($select=a,b;$expand=t)"',
  orderby: '"a desc,b"',
  top: 'Only the first so many. By default, all',
  search: 'Words to find in any text field',
  apply: 'Sums in the system: "groupby((a,r/b),aggregate(c with sum as total,$count as n))"',
};
const OPTIONS_OF: Partial<Record<Route['verb'], (keyof typeof OPTIONS)[]>> = {
  list: ['filter', 'select', 'expand', 'orderby', 'top', 'search', 'apply'],
  count: ['filter', 'search'],
  get: ['select', 'expand'],
};

/** The query options that a route takes. A key of the same name wins. */
export function optionsOf(route: Route): (keyof typeof OPTIONS)[] {
  return (OPTIONS_OF[route.verb] ?? []).filter((name) => !keysOf(route).has(name));
}

/** The catalog's view of a route: what code passes, and what it gets back. */
export function describeRoute(connector: string, route: Route, version: Version): Operation {
  const { name, verb, steps, shape, routine } = route;
  const isRead = routine ? routine.method === 'GET' : verb in OPTIONS_OF;
  const label = routine ? routine.label : shape?.label;
  const subject = steps.map(({ segment }) => segment).join('/');
  const summary =
    verb === 'call'
      ? `Calls ${routine?.name}${subject && ` on ${subject}`}`
      : `${SUMMARIES[verb]} ${subject}`;
  const segments = steps.map(({ segment, keys }) =>
    keys.size > 0 ? `${segment}({${[...keys.keys()].join('},{')}})` : segment,
  );
  return {
    name: `${connector}.${name}`,
    summary: brief(label ? `${summary}: ${label}` : summary),
    effect: isRead ? 'read' : 'write',
    parameters: parametersOf(route, version),
    returns: returnsOf(route),
    path: `/${[...segments, ...(routine ? [routine.name] : [])].join('/')}`,
  };
}

function parametersOf(route: Route, version: Version): Parameter[] {
  const { verb, routine } = route;
  const keys = [...keysOf(route)].map(([name, key]) => ({ ...fieldOf(key), name, required: true }));
  const inputs = [...inputsOf(route)]
    .filter(([, member]) => isSettable(member, verb))
    .map(([name, member]) => ({
      ...fieldOf(member, verb === 'create' ? MAX_NESTING : 1),
      name,
      // A system fills in many of the properties that it declares as not nullable, keys above all.
      required: !!routine && !member.isNullable && !member.isList,
      inBody: true,
    }));
  const options = optionsOf(route).map((name) => ({
    name,
    type: name === 'top' ? 'int' : 'str',
    required: false,
    description: OPTIONS[name] + (name === 'apply' && version === 2 ? '. Few v2 services can' : ''),
  }));
  return [...keys, ...inputs, ...options].sort((a, b) => Number(b.required) - Number(a.required));
}

function returnsOf({ verb, shape, routine }: Route): Operation['returns'] {
  const result = routine?.result;
  const list = verb === 'list' || !!result?.isList;
  const record = routine
    ? result?.shape
    : verb === 'count' || verb === 'delete'
      ? undefined
      : shape;
  if (!record) {
    const type = result ? typeOf({ ...result, isList: false }) : verb === 'count' ? 'int' : 'None';
    return { list, fields: [], type, ...(result?.type === 'Decimal' && { decimals: [''] }) };
  }
  const isExpandable = verb === 'list' || verb === 'get';
  const foreignKeys = navigationsOf(record).flatMap(({ link }) => link.foreignKeys);
  return {
    list,
    fields: [...record.members.values()]
      .filter(({ link }) => !link || isExpandable)
      .map((one) => fieldOf(one)),
    keys: [...new Set([...record.keys.map(({ name }) => name), ...foreignKeys])],
    paths: leavesOf(record).map(([path]) => path.join('.')),
    decimals: decimalsOf(record),
  };
}

/** `nesting`: how many levels of the records that a write may bring along are spelt out. */
function fieldOf(member: Member, nesting?: number, above: Shape[] = []): Field {
  const { name, label, shape, link } = member;
  const target = `${shape?.name.split('.').at(-1)}`;
  const note =
    link &&
    (nesting === undefined
      ? `${target}, with expand`
      : link.isOwned
        ? ''
        : `Only the key of ${target}`);
  const description = [label !== name && label && brief(label, MAX_LABEL_CHARS), note]
    .filter(Boolean)
    .join('. ');
  const isOpened = shape && !above.includes(shape) && (!link || (link.isOwned && !!nesting));
  const fields = [...(isOpened ? shape.members.values() : [])]
    .filter((inner) => !inner.link || inner.link.isOwned)
    .map((inner) => fieldOf(inner, nesting && nesting - 1, [...above, ...(shape ? [shape] : [])]));
  return {
    name,
    type: typeOf(member),
    ...(description && { description }),
    ...(fields.length > 0 && { fields }),
  };
}

function typeOf({ type, isList, isDay, choices }: Member): string {
  const named = choices?.names.map((name) => JSON.stringify(name)).join('|');
  const one = named ?? TYPES[isDay ? 'Date' : type] ?? (NUMBER_TYPES.has(type) ? 'int' : 'str');
  return isList ? `list[${one}]` : one;
}
