import { BxError, parseJson } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import { describe, expect, it } from '@jest/globals';
import { connect } from '../../../../test/support/connector.js';
import { scratchFile } from '../../../../test/support/scratch.js';
import { Refusal } from '../../../plugin/src/public.js';

const HANDOVER = 'export default (context) => globalThis.pluginUnderTest(context)';
const file = scratchFile('plugin.mjs', HANDOVER);

function load(plugin: (context: never) => unknown, settings = {}) {
  Object.assign(globalThis, { pluginUnderTest: plugin });
  return connect({ plugin: file, ...settings });
}

const withOperations = (operations: object, settings = {}) =>
  load(() => ({ operations }), settings);
const read = (call: unknown, more = {}) => ({ effect: 'read', summary: 'Reads', call, ...more });
const write = (call: unknown, more = {}) => ({ ...read(call, more), effect: 'write' });
const list = (call: unknown) => read(call, { returns: { type: 'array' } });
const never = () => new Promise(() => undefined);
const throwing = (error: unknown) => () => Promise.reject(error);
const parameters = {
  type: 'object',
  properties: { id: { type: 'integer' }, amount: { type: 'number' } },
  required: ['id'],
};

describe('a call', () => {
  it('has its arguments checked, and keeps every digit', async () => {
    const { call } = await withOperations({
      twice: read(({ id, amount }) => ({ id: id * 2, amount, big: 2n ** 70n }), { parameters }),
    });
    const args = parseJson('{"id":2.0,"amount":0.12345678901234567891}');
    expect(JSON.stringify(await call('twice', args))).toBe(
      '{"id":4,"amount":0.12345678901234567891,"big":1180591620717411303424}',
    );
    await expect(call('twice', { id: 'x' })).rejects.toThrow('id must be integer');
    await expect(call('twice', { id: 1, amont: 1 })).rejects.toThrow('no argument "amont"');
  });

  it.each([
    ['text', 'Order 7 is late'],
    ['file', { $file: { name: 'a', mediaType: 'text/plain', base64: '' } }],
    ['value', null],
  ])('tells the masks that its result is of the kind %s', async (kind, value) => {
    const { send } = await withOperations({ get: read(() => value) });
    expect(await send('get')).toEqual({ kind, value });
  });

  it.each([NaN, new Map([[1, 2]]), Promise.resolve(1)])('cannot lose %p', async (total) => {
    const { call } = await withOperations({ get: read(() => ({ total })) }, { retries: 0 });
    await expect(call('get')).rejects.toMatchObject({
      facts: { body: expect.stringContaining('total has a value') },
    });
  });

  it('is held to the limits, even if it ignores its signal', async () => {
    let signal;
    const hang = write((_, context) => ((signal = context.signal), never()));
    const limits = { timeoutMs: 500, maxResponseMb: 0.001 };
    const { call } = await withOperations({ hang, big: read(() => 'x'.repeat(2000)) }, limits);
    await expect(call('hang')).rejects.toMatchObject({ facts: { mayHaveActed: true } });
    expect(signal.aborted).toBe(true);
    await expect(call('big')).rejects.toMatchObject({ code: 'too_large' });
  });

  it.each([
    [new Refusal('No', { status: 409 }), false],
    [Object.assign(new Error('No'), { mayHaveActed: false }), false],
    [Object.assign(new Error('No'), { code: 'ECONNREFUSED', status: 404 }), true],
    [new BxError('denied', 'No'), true],
    ['No', true],
  ])('that throws %p is sent once, and may have acted: %p', async (error, mayHaveActed) => {
    let sends = 0;
    const { call } = await withOperations({ pay: write(() => (sends++, Promise.reject(error))) });
    await expect(call('pay')).rejects.toMatchObject({ facts: { mayHaveActed, body: 'No' } });
    expect(sends).toBe(1);
  });

  it("keeps the options' secrets out of an error", async () => {
    const pay = write(throwing(new Error('Bad login open-sesame')));
    const { call } = await withOperations({ pay }, { options: { password: 'open-sesame' } });
    await expect(call('pay')).rejects.toMatchObject({ facts: { body: 'Bad login [credential]' } });
  });
});

describe('a list', () => {
  it('is tried again before its first page, and fails after it', async () => {
    let tries = 0;
    const { call } = await withOperations({
      flaky: list(async function* () {
        if (++tries === 1) throw new Error('Lost');
        yield* [[1], [], [2]];
      }),
      broken: list(async function* () {
        yield [1];
        throw new Error('Lost');
      }),
      wrapped: list(() => ({ rows: [1] })),
    });
    expect(await call('flaky')).toEqual([1, 2]);
    await expect(call('broken')).rejects.toMatchObject({ facts: { body: 'Lost' } });
    await expect(call('wrapped')).rejects.toThrow('The erp plugin failed');
  });
});

describe("a write's record", () => {
  const record = { read: 'get', by: ['id'], change: 'update' };
  const operations = {
    get: read(never, { parameters }),
    set: write(never, { parameters, record }),
  };

  it('follows a renamed read', async () => {
    const settings = { operations: { get: { name: 'fetch' } } };
    const { connector, operationOf } = await withOperations(operations, settings);
    const facts = connector.inspectWrite(operationOf('set'), { id: 1, amount: 5 });
    expect(operationOf('set').record).toBe('erp.fetch');
    expect(facts.record?.operation).toBe(operationOf('fetch'));
    expect(connector.placeOf(operationOf('fetch'), parseJson('{"id":1.0}'))).toEqual({ id: 1 });
    expect(facts.applyTo({ id: 1, amount: 2, note: '' })).toEqual({ id: 1, amount: 5, note: '' });
  });

  it('is not read through a hidden operation', async () => {
    const { connector, operationOf } = await withOperations(operations, { hide: ['get'] });
    expect(connector.inspectWrite(operationOf('set'), { id: 1 }).record).toBeUndefined();
  });
});

it('takes a whole Connector in place of a definition', async () => {
  const { connector } = await withOperations({ get: read(() => ({ id: 1 })) });
  const { call } = await load(() => connector, { operations: { get: { name: 'fetch' } } });
  expect(await call('fetch')).toEqual({ id: 1 });
});

describe('loading', () => {
  const record = (more: object) => ({
    get: read(never, { parameters }),
    set: write(never, { parameters, record: { read: 'get', by: ['id'], ...more } }),
  });
  it.each([
    [{}, 'operations: must have at least one'],
    [[read(never)], 'operations: must be an object'],
    [{ getOrder: read(never) }, 'operations.getOrder: must be a name in snake_case'],
    [{ get: read(undefined) }, 'operations.get.call: must be a function'],
    [{ get: read(never, { effect: undefined }) }, 'operations.get.effect: must be "read" or'],
    [{ get: read(never, { params: {} }) }, 'operations.get: Unrecognized key: "params"'],
    [{ get: read(never, { parameters: parameters.properties }) }, 'of type "object"'],
    [
      { get: read(never, { parameters: { type: 'object', properties: { id: { type: 'int' } } } }) },
      'operations.get: type must be',
    ],
    [record({ read: 'got' }), 'operations.set.record: there is no read of one record named got'],
    [record({ by: ['key'] }), 'erp.set has no argument key'],
    [record({ by: [] }), 'by lacks id'],
  ])('refuses bad operations (%#)', async (operations, message) => {
    await expect(withOperations(operations)).rejects.toThrow(message);
  });

  it('takes only a transient refusal to mean that the system is away', async () => {
    const causeOf = (error: Error) => load(throwing(error)).catch(({ cause }) => cause);
    expect(await causeOf(new Refusal('Away', { isTransient: true }))).toBeInstanceOf(UpstreamError);
    expect(await causeOf(new Refusal('Bad password'))).not.toBeInstanceOf(UpstreamError);
  });
});
