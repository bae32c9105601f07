import type { PagingConfig } from '@bx/config';
import { isCursorField } from '../paging/envelope.js';
import {
  FOLLOW_LINKS,
  type PagingPlan,
  planAsConfigured,
  planPaging,
  type QueryParameter,
} from '../paging/paging-plan.js';
import type { OpenApiDocument, Parameter } from './document.js';
import type { DeclaredResponse, DeclaredRows } from './import-response.js';
import { elementOf, flattenOrAny, hasType, type Shape } from './schema-shapes.js';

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
): PagingPlan | undefined {
  const { path, parameters, fields, response, rows } = read;
  const query = parameters.filter((parameter) => parameter.in === 'query');
  const candidates = [...query, ...fields].map((parameter) => toCandidate(document, parameter));
  const keys = Object.keys(response.shape.properties);

  if (!settings.own && !mayHaveRows(document, read)) return undefined;
  const plan = settings.own
    ? planAsConfigured(candidates, settings.own)
    : (planPaging(path, candidates, keys, settings.shared) ??
      (rows?.isAllThereIs && rows.path.length > 0 ? FOLLOW_LINKS : undefined));
  if (!plan) return undefined;

  const isInBody = (name?: string): boolean =>
    fields.some((one) => one.name === name) && !query.some((one) => one.name === name);
  return {
    ...plan,
    rows: settings.own?.rows ?? (rows?.path.join('.') || plan.rows),
    inBody: [plan.position, plan.limit].flatMap((name) => (name && isInBody(name) ? name : [])),
    declaresRows: !!rows,
    declaresNext: (rows?.others ?? keys).some(isCursorField),
  };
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
  return {
    name: parameter.name,
    description: String(parameter.description ?? shape.description ?? ''),
    schema: shape,
    takesNumbers: choices.some(
      (one) => !one.enum && (!one.type || hasType(one, 'integer') || hasType(one, 'number')),
    ),
  };
}
