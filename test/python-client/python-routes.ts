import { pascalCase, snakeCase } from 'change-case';
import { isKeyword, type PythonTypes, type Schema } from './python-types.js';

type Content = Record<string, { schema?: Schema }>;

export interface Operation {
  operationId: string;
  summary: string;
  parameters: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

/** The document cannot say which event ends a stream. */
const LAST_EVENTS: Record<string, string> = {
  streamRunEvents: 'run.finished',
  streamCellEvents: 'cell.finished',
};

function variableFor(name: string) {
  return isKeyword(name) ? `${name}_` : snakeCase(name);
}

function dictOf(names: string[]) {
  return `{${names.map((name) => `"${name}": ${variableFor(name)}`).join(', ')}}`;
}

/** One operation as an async method, and as the line that makes a blocking method of it. */
export function methodsFor(verb: string, path: string, operation: Operation, types: PythonTypes) {
  const { operationId, summary, parameters, requestBody, responses } = operation;
  const name = snakeCase(operationId);
  const noun = pascalCase(operationId.replace(/^(get|list)/, ''));
  const content = Object.values(responses)[0]!.content;
  const result = content?.['application/json']?.schema;
  const isList = String(Object.keys(result?.properties ?? {})) === 'items,nextCursor';
  const isStream = content !== undefined && 'text/event-stream' in content;

  const positional = ['self'];
  const keywords: string[] = [];
  const nullable: string[] = [];
  const accept = (field: string, schema: Schema, isRequired = false) => {
    const hint = types.qualifiedHintFor(schema, pascalCase(operationId) + pascalCase(field));
    const declared = `${variableFor(field)}: ${hint.replace('int | Decimal', 'float | Decimal')}`;
    const takesNone = /^Any$|\bNone$/.test(hint);
    if (takesNone) nullable.push(`, "${field}"`);
    if (isRequired) keywords.push(declared);
    else keywords.push(takesNone ? `${declared} = ABSENT` : `${declared} | None = None`);
    return field;
  };

  for (const { name, schema } of parameters.filter((one) => one.in === 'path')) {
    positional.push(`${name}: ${types.qualifiedHintFor(schema, noun)}`);
  }
  const options: string[] = [];
  const body = requestBody?.content['application/json']?.schema;
  if (body) {
    if (!body.properties) throw new Error(`The body of ${operationId} is not one object.`);
    const fields = Object.entries(body.properties).map(([field, schema]) =>
      accept(field, schema, body.required?.includes(field)),
    );
    options.push(`body=given(${dictOf(fields)}${nullable.join('')})`);
  } else if (requestBody) {
    positional.push('content: bytes');
    options.push('body=content');
  }
  const query = parameters
    .filter((one) => one.in === 'query' && !(isList && one.name === 'cursor'))
    .map(({ name, schema, required }) => accept(name, schema, required));
  if (query.length > 0) options.push(`query=${dictOf(query)}`);
  if (parameters.some(({ name }) => name === 'Idempotency-Key')) {
    accept('idempotency_key', { type: 'string' });
    options.push('idempotency_key=idempotency_key');
  }

  const url = path.includes('{') ? `f"${path.replace(/{(\w+)}/g, '{segment($1)}')}"` : `"${path}"`;
  const request = [`"${verb.toUpperCase()}"`, url, ...options].join(', ');
  const [returns, statement] = ((): [string, string] => {
    if (isStream) {
      const lastEvent = LAST_EVENTS[operationId];
      if (!lastEvent) throw new Error(`Say which event ends ${operationId}.`);
      return ['AsyncGenerator[Event]', `return self._follow(${url}, "${lastEvent}")`];
    }
    if (isList) {
      const item = types.qualifiedHintFor(
        result!.properties!.items!.items!,
        noun.replace(/s$/, ''),
      );
      return [`AsyncGenerator[${item}]`, `return self._pages(${url}, ${dictOf(query)})`];
    }
    if (!content) return ['None', `await self._send(${request})`];
    if (!result) return ['bytes', `return await self._send(${request})`];
    const hint = types.qualifiedHintFor(result, noun);
    return [hint, `return cast(${hint}, await self.request(${request}))`];
  })();

  const iterates = isStream || isList;
  const signature = [...positional, ...(keywords.length > 0 ? ['*', ...keywords] : [])];
  const lines = [
    `${iterates ? '' : 'async '}def ${name}(${signature.join(', ')}) -> ${returns}:`,
    `    """${summary.replace(/["\\]/g, '\\$&')}."""`,
    `    ${statement}`,
  ];
  return {
    async: lines.map((line) => `    ${line}`).join('\n'),
    blocking: `    ${name} = ${iterates ? 'iterating' : 'blocking'}(AsyncRoutes.${name})`,
  };
}
