import {
  chooseRowsKey,
  isAside,
  isEnvelope,
  isUsualRowsKey,
  namesOneRecord,
  WRAPPERS,
} from '../paging/envelope.js';
import { jsonTypeOf, type OpenApiDocument, type OperationObject } from './document.js';
import { flatten, flattenOrAny, hasType, type Shape } from './schema-shapes.js';

export interface DeclaredResponse {
  kind: 'json' | 'file' | 'text' | 'empty';
  accept: string;
  shape: Shape;
}

/** Where a response's schema has an array that could be a list's rows. */
export interface DeclaredRows {
  path: string[];
  row: Shape;
  /** The fields beside the rows, and beside each object around them. */
  others: string[];
  /** Nothing would be lost if only the rows were returned. */
  isAllThereIs: boolean;
  /** `/Invoices/{id}` may answer `{ Invoices: [one] }`, in the same form as the list does. */
  isWrappedRecord: boolean;
}

export function importResponse(document: OpenApiDocument, spec: OperationObject): DeclaredResponse {
  const responses = spec.responses ?? {};
  const codes = Object.keys(responses).filter((code) => code.startsWith('2'));
  const successes = codes.map((code) => document.resolve(responses[code] ?? {}));
  const success = successes.find(({ content = {} }) => Object.keys(content).length > 0) ?? {};
  const types = Object.keys(success.content ?? {});
  const json = jsonTypeOf(success);
  const shape = flatten(document, success.content?.[json ?? '']?.schema);

  if (json || types.length === 0) {
    const kind = codes.join() === '204' ? 'empty' : 'json';
    return {
      kind,
      shape,
      accept: json && !json.includes('*') ? json : 'application/json, */*;q=0.5',
    };
  }
  const kind = types.every((type) => /^text\/|[/+]xml\b/.test(type)) ? 'text' : 'file';
  // A system that declares "bytes" answers with the file's own type.
  return {
    kind,
    shape,
    accept: types.includes('application/octet-stream') ? '*/*' : types.join(', '),
  };
}

/** Config's path, if the schema has an array there; else the one array that is clearly the rows. */
export function findDeclaredRows(
  document: OpenApiDocument,
  { path: route, shape: response }: { path: string; shape: Shape },
  configured: string | undefined,
): DeclaredRows | undefined {
  const field = (shape: Shape, key: string): Shape => flattenOrAny(document, shape.properties[key]);
  const search = (shape: Shape): string[] | undefined => {
    const arrays = Object.keys(shape.properties).filter((key) =>
      hasType(field(shape, key), 'array'),
    );
    const key = chooseRowsKey(arrays);
    return key === undefined ? undefined : [key];
  };
  const wrapped = WRAPPERS.flatMap((key) => {
    const inner = search(field(response, key));
    return inner ? [[key, ...inner]] : [];
  });

  const candidates = [[], configured?.split('.'), search(response), ...wrapped];
  const path = candidates.find((one) => one && hasType(one.reduce(field, response), 'array'));
  if (!path) return undefined;

  const levels = path.map((key, depth) =>
    Object.keys(path.slice(0, depth).reduce(field, response).properties).filter(
      (one) => one !== key,
    ),
  );
  const others = levels.flat();
  const telling = levels.flatMap((keys, depth) => keys.filter((key) => !isAside(key, path[depth])));
  const isWrappedRecord =
    namesOneRecord(route) && path.length > 0 && !isUsualRowsKey(path.at(-1) ?? '');
  const isPage = telling.length > 0 ? isEnvelope(route, telling, '') : !namesOneRecord(route);
  const isAllThereIs = path.length === 0 || (isPage && !isWrappedRecord);
  return {
    path,
    others,
    isAllThereIs,
    isWrappedRecord,
    row: flattenOrAny(document, path.reduce(field, response).items),
  };
}
