import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { inTurn, type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn, runEnd } from '../support/waits.js';

let stack: Stack;
let erp: LedgerSystem;
let model: Awaited<ReturnType<typeof startModelServer>>;

const MANY = process.env.BX_LARGE_BATCH ? 5000 : 1000;
const SLIP = 'bx.erp.pay(amount=7)["id"]';
const REPAIR = 'bx.erp.pay(amount=7)["number"]';

const session = (subject = 'una') => stack.session(subject, 'buyer');
const exec = async (code: string, subject?: string) => (await session(subject)).exec(code);
const pending = () => stack.as('bo').approvals({ status: 'pending', brief: 'true' });

async function javascript(code: string, subject = 'una') {
  const route = `POST /v1/sessions/${(await session(subject)).id}/cells`;
  return (await stack.http(subject, route, { language: 'javascript', code })).json;
}

function run(cells: string[], sessionId?: string) {
  model.script(...cells.map((code) => ({ calls: [code] })), { text: 'Done.' });
  return stack.as('una').run({ agent: 'buyer', goal: 'Pay', sessionId });
}

beforeAll(async () => {
  [erp, model] = [await ledgerSystem(), await startModelServer()];
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['clerk'], una: ['trusted'], mia: ['trusted'], bo: ['admin'] }),
        connectors: {
          erp: erp.connector,
          slow: { ...erp.connector, rateLimit: { requests: 1, per: '250ms' } },
        },
        roles: {
          clerk: { read: ['*'], write: ['*'] },
          trusted: { read: ['*'], writeUnattended: ['*'] },
        },
        agents: {
          buyer: { languages: ['python', 'javascript'] },
          hurried: { limits: { wallTimeMs: 6000 } },
        },
      },
    },
  });
  await stack.as('una').saveScript({ name: 'slip', agent: 'buyer', cells: [{ code: SLIP }] });
});

beforeEach(() => erp.reset());

describe('a payment whose cell failed is made once, if the repair comes', () => {
  it('in the next cell, however that spells it', async () => {
    const { exec } = await session();
    await exec(SLIP);
    const repair = await exec('bx.erp.pay(body={"amount": 7.0})["number"]');
    expect([repair.value, repair.changes[0]!.status, erp.ledger.length]).toEqual([
      1,
      'repeated',
      1,
    ]);
  });

  it('in a follow-up goal', async () => {
    const { sessionId } = await run([SLIP]);
    const { cells } = await run([REPAIR], sessionId);
    expect([cells[0]!.value, erp.ledger.length]).toEqual([1, 1]);
  });

  it('in the parent of the script that failed', async () => {
    const cell = await exec(`try: bx.scripts.slip()\nexcept bx.Error: pass\n${REPAIR}`);
    expect([cell.value, erp.ledger.length]).toEqual([1, 1]);
  });

  it('in a subagent', async () => {
    const { exec } = await session();
    await exec(SLIP);
    model.script({ calls: [REPAIR] }, { text: 'Paid.' });
    expect([(await exec('bx.task("Pay")')).value, erp.ledger.length]).toEqual(['Paid.', 1]);
  });

  it.each([true, false])('over MCP (naming the session: %s)', async (namesSession) => {
    const execute = async (args: object) => {
      const params = { name: 'execute', arguments: { agent: 'buyer', ...args } };
      const accept = 'application/json, text/event-stream';
      const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
      const { text } = await stack.http(namesSession ? 'una' : 'mia', 'POST /mcp', body, {
        accept,
      });
      return JSON.parse(/\{.*\}/.exec(text)![0]).result.structuredContent;
    };
    const { sessionId, status } = await execute({ code: SLIP });
    const repair = await execute({ code: REPAIR, ...(namesSession && { sessionId }) });
    expect([status, repair.value, erp.ledger.length]).toEqual(['failed', 1, 1]);
  });

  it('over MCP, in the session that an upload made', async () => {
    const use = async (name: string, args: object) => {
      const params = { name, arguments: { agent: 'buyer', ...args } };
      const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params };
      const { text } = await stack.http('mia', 'POST /mcp', body);
      return JSON.parse(/\{.*\}/.exec(text)![0]).result.structuredContent;
    };
    await use('execute', { code: 'bx.erp.pay(amount=71)\n1 / 0' });
    const { sessionId } = await use('upload', { name: 'fixed.csv', text: 'amount\n71\n' });
    const { status } = await use('execute', { code: 'bx.erp.pay(amount=71)', sessionId });
    expect([status, erp.ledger.length]).toEqual(['succeeded', 1]);
  });

  it('with a new timestamp, which a person must look at', async () => {
    const { exec } = await session();
    const pay = 'bx.erp.pay(amount=7, at=datetime.datetime.now())';
    await exec(`import datetime\n${pay}["id"]`);
    expect((await exec('bx.erp.pay(amount=8, at=datetime.datetime.now())')).status).toBe(
      'succeeded',
    );
    const waiting = await exec(pay);
    expect([waiting.status, erp.ledger.length]).toEqual(['waiting_approval', 2]);
    await stack.as('bo').decide(waiting.approvalId!, { approve: false });
  });
});

describe('an identical write', () => {
  it('in a retry loop raises `duplicate`, with the first result', async () => {
    const cell = await exec(`
try:
    for _ in range(3):
        try: bx.erp.pay(amount=6)["id"]; break
        except KeyError: pass
except bx.Error as e: outcome = [e.code, e.details["result"]]
outcome`);
    expect([cell.value, erp.ledger.length]).toEqual([['duplicate', { number: 1 }], 1]);
  });

  it('of an earlier cell does too, even after other payments, but not in another session', async () => {
    const own = await session();
    await own.exec(`${REPAIR}; bx.erp.pay(amount=8)`);
    expect((await own.exec(REPAIR)).error?.code).toBe('duplicate');
    expect((await exec(REPAIR)).value).toBe(3);
  });

  it('whose twin is still in doubt is not sent', async () => {
    erp.interfere = inTurn({ isApplied: true });
    const { exec } = await session();
    const waiting = await exec(REPAIR);
    await stack.http('una', `POST /v1/cells/${waiting.id}/cancel`);
    expect([(await exec(REPAIR)).error?.code, erp.ledger.length]).toEqual(['duplicate', 1]);
    await stack.as('bo').settle(waiting.approvalId!, { outcome: 'happened' });
  });

  it('is sent if the system refused its twin', async () => {
    erp.interfere = inTurn({ isApplied: false, status: 422 });
    expect((await exec(`try: ${REPAIR}\nexcept bx.Error: pass\n${REPAIR}`)).value).toBe(1);
  });

  it('raises in a dry run as it would in earnest', async () => {
    const code = 'bx.erp.pay(amount=1); bx.erp.pay(amount=1)';
    const cell = await stack.as('una').execute((await session()).id, code, { dryRun: true });
    expect([cell.error?.code, cell.changes.length]).toEqual(['duplicate', 1]);
  });

  it('within a .map keeps all of it back', async () => {
    const { error } = await exec('bx.erp.pay.map([{"amount": n} for n in (1, 2, 1)])');
    expect([error?.code, erp.ledger]).toEqual(['duplicate', []]);
  });

  it('made at the same moment goes out once', async () => {
    const cell = await javascript(
      '(await Promise.allSettled([1, 1, 1].map((amount) => bx.erp.pay({ amount })))).map((one) => one.reason?.code ?? "paid").sort()',
    );
    expect([cell.value, erp.ledger.length]).toEqual([['duplicate', 'duplicate', 'paid'], 1]);
  });

  it('is sent through .again, in both languages', async () => {
    await exec(
      'bx.erp.pay(amount=8); bx.erp.pay.again(amount=8); bx.erp.pay.again.map([{"amount": 8}] * 2)',
    );
    await javascript('await bx.erp.pay({ amount: 8 }); await bx.erp.pay.again({ amount: 8 })');
    expect(erp.ledger.map(({ body }) => body)).toEqual(Array(6).fill({ amount: 8 }));
  });

  it('is new once something else has been written to its record, even by a cell that failed', async () => {
    const set = (status: string) => `bx.erp.update_order(id=1, status="${status}")\n`;
    const { exec } = await session();
    await exec(`${set('held')}${set('open')}${set('held')}${set('closed')}1 / 0`);
    await exec(set('held'));
    expect([erp.ledger.length, erp.orderAt(1)?.status]).toEqual([5, 'held']);
  });
});

describe('one request covers', () => {
  const approveOne = async (changeCount: number) => {
    const requests = await pending();
    expect(requests).toMatchObject([{ changeCount }]);
    await stack.as('bo').decide(requests[0]!.id, { approve: true });
  };

  it(`a .map of ${MANY} writes, larger than one message`, async () => {
    const waiting = await exec(
      `len(bx.erp.pay.map([{"amount": n, "text": "x" * ${1_500_000 / MANY}} for n in range(${MANY})]))`,
      'ana',
    );
    await approveOne(MANY);
    // Its own wait, since so many commits can outlast the usual one on a slow disk.
    while (erp.ledger.length < MANY * 0.9 && !(await stack.as('ana').getCell(waiting.id)).error) {
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
    expect((await moveOn(stack.as('ana'), waiting)).value).toBe(MANY);
    const amounts = new Set(erp.ledger.map(({ body }) => body.amount));
    expect([erp.ledger.length, amounts.size]).toEqual([MANY, MANY]);
  }, 600_000);

  it('a .map in JavaScript, and a loop of 400 in a change set', async () => {
    const mapped = await javascript(
      '(await bx.erp.pay.map(Array.from({ length: 300 }, (_, amount) => ({ amount, text: "x".repeat(4000) })))).length',
      'ana',
    );
    await approveOne(300);
    expect((await moveOn(stack.as('ana'), mapped)).value).toBe(300);

    const looped = await exec(
      'with bx.changes("Pay"):\n    for n in range(400): bx.erp.pay(amount=n)',
      'ana',
    );
    await approveOne(400);
    expect([(await moveOn(stack.as('ana'), looped)).status, erp.ledger.length]).toEqual([
      'succeeded',
      700,
    ]);
  });

  it('the rest of a batch after its repair', async () => {
    const code = 'len(bx.erp.pay.map([{"amount": n} for n in range(40)]))';
    const { exec } = await session('ana');
    erp.interfere = ({ body }) =>
      body.amount === 10 ? { isApplied: false, status: 422 } : undefined;
    const first = await exec(code);
    await approveOne(40);
    expect((await moveOn(stack.as('ana'), first)).error?.code).toBe('upstream_error');
    expect(erp.ledger.length).toBeLessThan(39);

    erp.interfere = () => undefined;
    const repair = await exec(code);
    await approveOne(40);
    expect([(await moveOn(stack.as('ana'), repair)).value, erp.ledger.length]).toEqual([40, 40]);
  });

  it('the rest of an unattended loop, after a repair that leaves out what was paid', async () => {
    const loop = (range: string) => `for n in range(${range}): bx.erp.pay(amount=n)`;
    const { id } = await run([`${loop('5')}\n1 / 0`, loop('5, 20')]);
    await approveOne(15);
    expect([(await runEnd(stack.as('una'), id)).status, erp.ledger.length]).toEqual([
      'succeeded',
      20,
    ]);
  });
});

it('lets a loop make more writes than a cell has calls', async () => {
  const cell = await exec('for n in range(400): bx.erp.pay(amount=n)');
  expect([cell.error, erp.ledger.length]).toEqual([undefined, 400]);
});

it("finishes a batch that takes longer than the cell's wall clock allows", async () => {
  const { exec } = await stack.session('una', 'hurried');
  const cell = await exec('with bx.changes("Pay"):\n    for n in range(30): bx.slow.pay(amount=n)');
  expect((await moveOn(stack.as('una'), cell)).error).toBeUndefined();
  expect(erp.ledger.map(({ body }) => body.amount)).toEqual([...Array(30).keys()]);
});
