import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import {
  GATEWAY_PAGE,
  inTurn,
  type LedgerSystem,
  ledgerSystem,
  SIGN_IN_PAGE,
} from '../support/ledger-system.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let erp: LedgerSystem;

const exec = async (code: string) => (await stack.session('una', 'buyer')).exec(code);
const retrying = (write: string) => `
for _ in range(3):
    try: ${write}; break
    except Exception: pass`;

beforeAll(async () => {
  erp = await ledgerSystem();
  stack = await Stack.start({
    tenants: {
      acme: {
        keys: keysFor({ una: ['trusted'], bo: ['admin'] }),
        connectors: {
          erp: erp.connector,
          keyed: { ...erp.connector, idempotencyHeader: 'Idempotency-Key' },
        },
        roles: { trusted: { read: ['*'], writeUnattended: ['*'] } },
        agents: { buyer: {} },
        approvals: { holdMs: 0 },
      },
    },
  });
});

beforeEach(() => erp.reset());

describe('a write is in doubt, and a retry loop sends no other, after', () => {
  it.each<[string, number, string | object]>([
    ['408', 408, ''],
    ['499', 499, ''],
    ["a gateway's page", 403, GATEWAY_PAGE],
    ['a sign-in page', 200, SIGN_IN_PAGE],
    ['a JSON-RPC error', 200, { jsonrpc: '2.0', id: 1, error: { code: -32000, message: 'No' } }],
    ['an error inside 200', 200, { errors: ['No'] }],
    ['a reply of another shape', 200, { signIn: '/login' }],
    ['text in place of JSON', 200, 'Please wait'],
    ['an empty reply', 200, ''],
    ['a record that has not succeeded yet', 200, { id: 41, succeeded: false }],
    ['the same under 202', 202, { succeeded: false }],
  ])('%s', async (_what, status, body) => {
    erp.interfere = () => ({ isApplied: true, status, body });
    const cell = await exec(retrying('bx.erp.pay(amount=6)'));
    expect([cell.status, erp.ledger.length]).toEqual(['in_doubt', 1]);
  });

  it.each([
    'pay_all(body=[{"amount": 1}, {"amount": 2}])',
    'pay(Payments=[{"amount": 1}, {"amount": 2}], summarize=False)',
  ])('a 400 for the batch %s', async (write) => {
    erp.interfere = () => ({
      isApplied: true,
      status: 400,
      body: { message: 'Item 2 is invalid' },
    });
    const cell = await exec(retrying(`bx.erp.${write}`));
    expect([cell.status, erp.ledger.length]).toEqual(['in_doubt', 1]);
  });
});

describe('the refusal of a resend leaves a write in doubt', () => {
  it.each([400, 422])('under its key (%d)', async (status) => {
    erp.interfere = inTurn({ isApplied: true }, { isApplied: false, status });
    const cell = await exec(retrying('bx.keyed.pay(amount=6)'));
    expect([cell.status, cell.changes, erp.ledger.length]).toMatchObject([
      'in_doubt',
      [{ status: 'sending' }],
      1,
    ]);
  });

  it('that a person ordered', async () => {
    erp.interfere = inTurn({ isApplied: true }, { isApplied: false, status: 422 });
    const waiting = await exec(retrying('bx.erp.pay(amount=6)'));
    await stack.as('bo').settle(waiting.approvalId!, { outcome: 'resend' });
    expect([(await moveOn(stack.as('una'), waiting)).status, erp.ledger.length]).toEqual([
      'in_doubt',
      1,
    ]);
  });
});

it.each<[string, number, object, string]>([
  ['`success: false`', 200, { success: false }, 'pay(amount=6)'],
  ['a method that JSON-RPC does not know', 200, { error: { code: -32601 } }, 'pay(amount=6)'],
  ['a 400 for one record with lines', 400, {}, 'pay(amount=6, lines=[{"a": 1}, {"a": 2}])'],
])('takes %s for a refusal', async (_what, status, body, write) => {
  erp.interfere = () => ({ isApplied: false, status, body });
  expect(await exec(`bx.erp.${write}`)).toMatchObject({
    error: { code: 'upstream_error' },
    changes: [{ status: 'failed' }],
  });
});

it('takes a reply that echoes a field named `success` for a success', async () => {
  erp.interfere = ({ body }) => ({ isApplied: true, status: 200, body: { ...body, number: 1 } });
  expect((await exec('bx.erp.pay(success=False)')).changes).toMatchObject([{ status: 'applied' }]);
});
