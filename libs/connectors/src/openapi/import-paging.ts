import type { PagingConfig } from '@bx/config';
import { boundsOf, probedParameters } from '../paging/bounds.js';
import { isCursorField, isLinkField } from '../paging/envelope.js';
import {
  FOLLOW_LINKS,
  pagingParameters,
  type PagingPlan,
  planAsConfigured,
  planPaging,
  type QueryParameter,
} from '../paging/paging-plan.js';
import type { OpenApiDocument, Parameter } from './document.js';
import type { DeclaredResponse, DeclaredRows } from './import-response.js';
import type { Route } from './route.js';
import { elementOf, flattenOrAny, hasType, type Shape } from './schema-shapes.js';

const HOLDS_PAGING = /pag|^(data|model|params?|parameters|query|request|options)$/i;

interface Read {
  path: string;
  parameters: Parameter[];
  /** A search that is a POST may take its position in its body. */
  fields: Parameter[];
  response: DeclaredResponse;
  rows: DeclaredRows | undefined;
}

/** How a read is paged, by its own setting, its connector's, or what it declares. */
export function importPaging(
  document: OpenApiDocument,
  read: Read,
  settings: { own?: PagingConfig; shared?: PagingConfig },
): Pick<Route, 'bounds' | 'pagingInBody' | 'pagingInHeaders'> & { plan?: PagingPlan } {
  const { path, parameters, fields, response, rows } = read;
  const inQuery = parameters.filter((parameter) => parameter.in === 'query');
  const query = inQuery.flatMap((parameter) => candidatesIn(document, parameter));
  const inFields = fields.flatMap((field) => candidatesIn(document, field));
  const candidates = [...query, ...inFields];
  const keys = Object.keys(response.shape.properties);
  if (!settings.own && !mayHaveRows(document, read)) return {};

  const headers = parameters
    .filter((one) => one.in === 'header')
    .map((one) => toCandidate(document, one));
  const all = [...candidates, ...headers];
  const plan = settings.own
    ? planAsConfigured(all, settings.own)
    : (planPaging(path, candidates, keys, settings.shared) ??
      planPaging(path, all, keys, settings.shared) ??
      (rows?.isAllThereIs && rows.path.length > 0 ? FOLLOW_LINKS : undefined));
  const bounds = boundsOf(settings.own ? [] : all, settings.own ?? settings.shared);
  if (rows?.others.some(isLinkField)) bounds.cap ??= Infinity;
  const setIn = (place: QueryParameter[]): string[] =>
    [...pagingParameters(plan), ...probedParameters(bounds)].filter((name) =>
      place.some((one) => one === all.find((first) => first.name === name)),
    );
  return {
    bounds,
    pagingInBody: setIn(inFields),
    pagingInHeaders: setIn(headers),
    plan: plan && {
      ...plan,
      rows: settings.own?.rows ?? (rows?.path.join('.') || plan.rows),
      declaresRows: !!rows,
      declaresNext: (rows?.others ?? keys).some(isCursorField),
    },
  };
}

/** An object may hold the paging: Spring's `pageable` in the query, or Kingdee's `data` in a body. */
export function candidatesIn(document: OpenApiDocument, parameter: Parameter): QueryParameter[] {
  const members = Object.entries(flattenOrAny(document, parameter.schema).properties);
  if (members.length === 0) return [toCandidate(document, parameter)];
  if (!HOLDS_PAGING.test(parameter.name)) return [];
  const isNested = parameter.in === 'body';
  const nameOf = (member: string): string => {
    if (isNested) return `${parameter.name}.${member}`;
    return parameter.style === 'deepObject' ? `${parameter.name}[${member}]` : member;
  };
  return members.map(([member, schema]) => ({
    ...toCandidate(document, { name: nameOf(member), in: parameter.in, schema }),
    isNested,
  }));
}

/** The `page` of a document, or the `offset` of a time zone, is not paging. */
function mayHaveRows(document: OpenApiDocument, { response, rows }: Read): boolean {
  if (response.kind !== 'json') return false;
  const fields = Object.values(response.shape.properties).map((one) => flattenOrAny(document, one));
  const isScalar = (shape: Shape): boolean =>
    elementOf(document, shape) === shape && !!shape.type && !hasType(shape, 'object');
  return !!rows || fields.length === 0 || !fields.every(isScalar);
}

function toCandidate(document: OpenApiDocument, parameter: Parameter): QueryParameter {
  const shape = flattenOrAny(document, parameter.schema);
  const choices = shape.choices.length > 0 ? shape.choices : [shape];
  // Descriptions call a header a string, whatever it holds.
  const isOpen = (one: Shape): boolean => !one.type || (parameter.in === 'header' && !one.format);
  return {
    name: parameter.name,
    description: String(parameter.description ?? shape.description ?? ''),
    schema: shape,
    takesNumbers: choices.some(
      (one) => !one.enum && (isOpen(one) || hasType(one, 'integer') || hasType(one, 'number')),
    ),
  };
}
