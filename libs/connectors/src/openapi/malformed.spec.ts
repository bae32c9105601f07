import { expect, it } from '@jest/globals';
import { connectorFor } from '../../../../test/support/connector.js';

const JUNK = [null, 7, { $ref: '#/gone' }];

const schema = {
  type: 'object',
  required: ['a'],
  properties: { a: { type: 'array', items: { enum: ['b'] } } },
  allOf: [{ oneOf: [{ description: 'c' }] }],
};
const page = { name: 'page', in: 'query', description: 'd' };

const OPERATIONS = {
  swagger: {
    operationId: 'bad',
    consumes: ['application/json'],
    parameters: [page, { name: 'body', in: 'body', schema }],
    responses: { 200: { schema } },
  },
  openapi: {
    operationId: 'bad',
    summary: 'e',
    tags: ['f'],
    parameters: [page],
    requestBody: { content: { 'application/json': { schema } } },
    responses: { 200: { content: { 'application/json': { schema } } } },
  },
};

/** The value with each of its parts in turn replaced by each kind of junk. */
function* damaged(value: unknown): Generator<unknown> {
  yield* JUNK;
  if (typeof value !== 'object' || !value) return;
  for (const [key, child] of Object.entries(value)) {
    for (const other of damaged(child))
      yield Object.assign(structuredClone(value), { [key]: other });
  }
}

it.each([
  ['swagger', '2.0'],
  ['openapi', '3.0.3'],
] as const)('no fault in one operation of %s %s stops the others', async (kind, version) => {
  const faulty = [...damaged(OPERATIONS[kind])];
  const paths = Object.fromEntries(faulty.map((get, n) => [`/bad${n}`, { get }]));
  const good = { '/good': { get: { operationId: 'good' } } };
  const { connector } = await connectorFor({
    openapi: undefined,
    [kind]: version,
    paths: { ...paths, ...good },
  });

  expect(connector.operations.map(({ name }) => name)).toContain('erp.good');
  // All but the operation that is null, and so not there, are imported or reported.
  expect(connector.operations.length + connector.skipped.length).toBe(faulty.length);

  const crashes = connector.operations.flatMap((operation) => {
    try {
      connector.prepare(operation, { a: ['b'] });
      return [];
    } catch (error) {
      return (error as { code?: string }).code === 'invalid_arguments' ? [] : String(error);
    }
  });
  expect(crashes).toEqual([]);
});
