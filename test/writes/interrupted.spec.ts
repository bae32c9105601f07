import { beforeAll, beforeEach, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let erp: LedgerSystem;

function config(slow: object = {}) {
  const acme = {
    keys: keysFor({ una: ['trusted'], al: ['approver'] }),
    connectors: {
      erp: erp.connector,
      slow: { ...erp.connector, ...slow },
      keyed: { ...erp.connector, idempotencyHeader: 'Idempotency-Key' },
    },
    roles: { trusted: { read: ['*'], write: ['*'], writeUnattended: ['*.pay'] } },
    agents: { buyer: {} },
  };
  return { tenants: { acme } };
}

async function submit(code: string) {
  const { id } = await stack.session('una', 'buyer');
  return stack.as('una').execute(id, code, { wait: false });
}

beforeAll(async () => {
  erp = await ledgerSystem();
  stack = await Stack.start(config({ rateLimit: { requests: 2, per: '1m' }, maxWaitMs: 600_000 }));
});

beforeEach(() => erp.reset());

it('sends the rest of a batch that was waiting for a rate limit when bx was shut down', async () => {
  const cell = await submit('len(bx.slow.pay.map([{"amount": n} for n in range(1, 6)]))');
  await eventually(() => erp.ledger.length === 2);
  await stack.process.stop();
  stack = await Stack.start(config(), { dataDir: stack.dataDir });

  const { status, value } = await moveOn(stack.as('una'), cell);
  const amounts = erp.ledger.map(({ body }) => body.amount);
  expect([status, value, amounts.sort()]).toEqual(['succeeded', 5, [1, 2, 3, 4, 5]]);
});

it.each([
  ['goes on if its batch got further in each', '1 minute', undefined],
  ['is given up if it did not', '0 minutes', 'worker_lost'],
])('a cell that has had 30 attempts %s', async (_what, gap, code) => {
  const cell = await submit(
    'bx.erp.pay.map([{"amount": n} for n in range(30)])\nbx.erp.update_order(id=1, note="paid")',
  );
  const waiting = await moveOn(stack.as('una'), cell);
  await stack.sql(
    'UPDATE calls SET finished_at = finished_at - seq * $2::interval WHERE cell_id = $1 AND parent_id IS NOT NULL',
    [cell.id, gap],
  );
  await stack.sql('UPDATE cells SET attempts = 30 WHERE id = $1', [cell.id]);
  await stack.as('al').decide(waiting.approvalId!, { approve: true });
  expect((await moveOn(stack.as('una'), waiting)).error?.code).toBe(code);
});

it('does not pay again for an MCP call that is corrected while the first still waits', async () => {
  const execute = async (code: string) => {
    const params = { name: 'execute', arguments: { agent: 'buyer', code } };
    const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
    const { text } = await stack.http('una', 'POST /mcp', body);
    return JSON.parse(/\{.*\}/.exec(text)![0]).result.structuredContent;
  };
  const first = await execute('bx.erp.pay(amount=9)\nbx.erp.update_order(id=1, note="piad")');
  const second = await execute('bx.erp.pay(amount=9)\nbx.erp.update_order(id=1, note="paid")');
  expect([first.status, second.errorCode]).toEqual(['waiting_approval', 'duplicate']);
  expect(erp.ledger.length).toBe(1);
});

it('does not send an unanswered write again on the signature of someone who rejected it', async () => {
  const arrived: unknown[] = [];
  erp.interfere = ({ body }) => (arrived.push(body.amount), { isApplied: false, status: 503 });
  const cell = await submit('bx.keyed.update_order(id=1, amount=5)');
  const waiting = await moveOn(stack.as('una'), cell);
  await stack.as('al').decide(waiting.approvalId!, { approve: true });
  await eventually(() => arrived.length > 0);

  // As when another write of the same request opens a further round, and that is rejected.
  await stack.sql(`UPDATE approvals SET status = 'rejected' WHERE id = $1`, [waiting.approvalId]);
  expect((await moveOn(stack.as('una'), waiting)).status).toBe('in_doubt');
});
