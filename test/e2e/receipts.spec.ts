import { signDocument } from '@bx/audit';
import { parseJson, type Receipt, type Run } from '@bx/contract';
import { Keyring } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';

const LEDGER_API = {
  openapi: '3.1.0',
  info: { title: 'Ledger', version: '1' },
  paths: {
    '/balance': { get: { operationId: 'getBalance', responses: { 200: { description: 'It' } } } },
    '/lines': { get: { operationId: 'getLines', responses: { 200: { description: 'All' } } } },
    '/scans': { get: { operationId: 'getScan', responses: { 200: { description: 'One' } } } },
  },
};
const LEDGER_REPLIES: Record<string, string> = {
  '/balance': '{"id":9007199254740993,"amount":12.50,"iban":"DE02120300000000202051"}',
  '/lines': JSON.stringify(Array.from({ length: 2500 }, (_line, n) => ({ n }))),
  '/scans': JSON.stringify({ image: 'x'.repeat(8 * 2 ** 20) }),
};

let stack: Stack;
let erp: Awaited<ReturnType<typeof demoErp>>;
let ledger: Awaited<ReturnType<typeof serve>>;
let model: Awaited<ReturnType<typeof startModelServer>>;

const online = () => ({ BX_URL: stack.url, BX_API_KEY: secretOf('bo') });

function start(agent: string, cells: string[], sessionId?: string) {
  model.script(...cells.map((code) => ({ calls: [code] })), { text: 'Done.' });
  return stack.as('ana').run({ agent, goal: 'Check the books', sessionId });
}

async function replay(bundle: string | object, args: string[] = [], env = {}) {
  const text = typeof bundle === 'string' ? bundle : JSON.stringify(bundle);
  const { exitCode, stdout, stderr } = await runBx(
    ['replay', scratchFile('receipt.json', text), ...args],
    { env },
  );
  return { exitCode, stdout, stderr, ...(args.includes('--json') && JSON.parse(stdout)) };
}

beforeAll(async () => {
  [model, erp] = await Promise.all([startModelServer(), demoErp()]);
  ledger = await serve(({ url }) => LEDGER_REPLIES[url.pathname]);
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['admin'] }),
        connectors: {
          erp: erp.connector,
          ledger: {
            openapi: scratchFile('ledger.json', JSON.stringify(LEDGER_API)),
            baseUrl: ledger.url,
          },
        },
        roles: {
          analyst: {
            read: ['erp.get_order*', 'ledger.*'],
            write: ['erp.add_note'],
            mask: { iban: 'redact' },
          },
        },
        agents: {
          buyer: { scanner: false, limits: { timeoutMs: 60_000, maxRepairs: 10 } },
          forgetful: { state: 'call' },
        },
      },
      globex: { keys: keysFor({ gus: ['admin'] }) },
    },
  });
});

describe('the receipt of a run', () => {
  let run: Run;
  let bundle: string;

  const receipt = () => parseJson(bundle) as unknown as Receipt;

  /** As someone who has no key of the server's would have to. */
  function forged(change: (receipt: Omit<Receipt, 'signature'>) => void) {
    const { signature, ...content } = receipt();
    change(content);
    return signDocument(new Keyring('a forger has a secret of their own'), content);
  }

  beforeAll(async () => {
    const session = await stack.session('ana', 'buyer');
    await session.exec('balance = bx.ledger.get_balance()');
    const cells = [
      `import datetime, random, uuid
print(balance, uuid.uuid4(), random.random(), datetime.datetime.now(), {"a", "b", "c"})
print(len(bx.search("orders")) > 0)
sum(line["n"] for line in bx.ledger.get_lines())`,
      'kept = bx.erp.get_order(id=7)["order_id"]\nbx.erp.get_suppliers()',
      'kept = 0\nimport os; os._exit(1)',
      'bx.erp.add_note(id=kept, text="Checked")',
    ];
    const { id, ...started } = await start('buyer', cells, session.id);
    expect(started).toMatchObject({ status: 'waiting_approval' });
    expect((await stack.http('bo', `GET /v1/runs/${id}/receipt`)).json.code).toBe('run_not_ended');

    const [approval] = (await stack.http('bo', 'GET /v1/approvals?status=pending')).json.items;
    await stack.http('bo', `POST /v1/approvals/${approval.id}/decision`, {
      approve: true,
      comment: 'Go ahead',
    });
    await eventually(async () => (run = await stack.as('ana').getRun(id)).status === 'succeeded');
    bundle = (await runBx(['audit', 'export', '--run', id], { env: online() })).stdout;
  });

  it('holds the goal, the code, masked results with their digits, approvals and outputs', async () => {
    expect(receipt()).toMatchObject({
      run: { goal: 'Check the books', answer: 'Done.' },
      cells: [
        { code: 'balance = bx.ledger.get_balance()' },
        { stdout: run.cells[0]!.stdout, value: 3_123_750 },
        {
          calls: [{ arguments: { id: 7 }, result: { order_id: 7 } }, { error: { code: 'denied' } }],
        },
        { completed: false },
        {
          calls: [{ operation: 'erp.add_note', state: 'applied', arguments: { text: 'Checked' } }],
          approvals: [{ status: 'approved', decisions: [{ subject: 'bo', comment: 'Go ahead' }] }],
        },
      ],
    });
    expect(bundle).toMatch(/"id": 9007199254740993,\s+"amount": 12\.50,/);
    expect(bundle).not.toContain('DE0212');
    expect(await stack.as('bo').audit({ runId: run.id, kind: 'run.exported' })).toMatchObject([
      { subject: 'bo' },
    ]);
  });

  it.each([
    ['ana', 403],
    ['gus', 404],
  ])('is refused to %s with %d', async (subject, status) => {
    expect((await stack.http(subject, `GET /v1/runs/${run.id}/receipt`)).status).toBe(status);
  });

  it('replays to the same outputs without reaching any system', async () => {
    const traffic = async () => [ledger.requests.length, model.requests.length, await erp.ledger()];
    const before = await traffic();
    const keys = await runBx(['audit', 'keys', '--json'], { env: online() });

    expect(
      await replay(bundle, ['--json', '--key', scratchFile('keys.json', keys.stdout)]),
    ).toMatchObject({
      exitCode: 0,
      ok: true,
      signature: { valid: true, trust: 'option' },
      cells: [
        { result: 'same', inRun: false },
        { result: 'same', inRun: true },
        { result: 'same' },
        { result: 'not_replayed' },
        { result: 'same' },
      ],
    });
    expect(await traffic()).toEqual(before);
  });

  it('says whether the server vouches for the key, or only the receipt does', async () => {
    const [vouched, alone] = [await replay(bundle, [], online()), await replay(bundle)];
    expect(vouched.stdout).toMatch(/which your server publishes[^]*4 of 4 replayed cells/);
    expect(alone).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('anyone could have made'),
    });
  });

  it.each([
    ['the goal', 'Check the books', 'Cook the books'],
    ['a digit that a double would lose', '9007199254740993', '9007199254740992'],
    ['the signature', '"algorithm"', '"method"'],
  ])('is not run after a change to %s', async (_what, from, to) => {
    expect(await replay(bundle.replace(from, to))).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(/^Bad signature.*Nothing was run/),
    });
  });

  it('is refused when signed anew with a key that the user does not trust', async () => {
    const forgery = forged(({ run }) => (run.answer = 'All is well.'));
    const refused = { exitCode: 1, signature: { valid: false }, cells: [] };
    expect(await replay(forgery, ['--json'], online())).toMatchObject(refused);
    expect(await replay(forgery, ['--json', '--key', receipt().signature.keyId])).toMatchObject(
      refused,
    );
  });

  it('shows an output or a call that does not follow from the code', async () => {
    const forgery = forged(({ cells }) => {
      cells[1]!.value = 1;
      cells[4]!.code = cells[4]!.code.replace('Checked', 'Other');
    });
    const { exitCode, cells } = await replay(forgery, ['--json']);
    expect(exitCode).toBe(1);
    expect(cells[1]).toMatchObject({
      result: 'different',
      reasons: ['Its value differs.'],
      replayed: { value: 3_123_750 },
    });
    expect(cells[2].result).toBe('same');
    expect(cells[4].reasons).toContain(
      'It made a call of erp.add_note that is not in the receipt.',
    );
  });

  it('is gone once the run is erased', async () => {
    await stack.as('bo').eraseRun(run.id);
    expect(await stack.http('bo', `GET /v1/runs/${run.id}/receipt`)).toMatchObject({
      status: 410,
      json: { code: 'erased' },
    });
    expect(await stack.everythingStored()).not.toContain('Go ahead');
  });
});

describe('a receipt', () => {
  const verdictsOf = async ({ id }: Run) =>
    (await replay(await stack.as('bo').receipt(id), ['--json'])).cells.map(
      ({ result }: { result: string }) => result,
    );

  it('replays each cell on an empty session where the agent keeps no state', async () => {
    const run = await start('forgetful', ['x = 1', 'x']);
    expect(run.cells[1]!.error!.message).toContain('NameError');
    expect(await verdictsOf(run)).toEqual(['same', 'same']);
  });

  it('of a run in a fork has the cells that the fork inherited, and no later ones', async () => {
    const parent = await stack.session('ana', 'buyer');
    const { id: cellId } = await parent.exec('x = 1');
    await parent.exec('x = 2');
    const fork = (await stack.http('ana', `POST /v1/sessions/${parent.id}/fork`, { cellId })).json;
    const run = await start('buyer', ['x'], fork.id);
    expect(run.cells[0]!.value).toBe(1);
    expect(await verdictsOf(run)).toEqual(['same', 'same']);
  });

  it('replays a change set, and calls made from threads', async () => {
    const code = `from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(4) as pool:
    print([order["order_id"] for order in pool.map(lambda id: bx.erp.get_order(id=id), [1, 2, 2, 3])])
with bx.changes("Remind"):
    bx.erp.add_note(id=1, text="One")
    bx.erp.add_note(id=2, text="Two")`;
    const run = await start('buyer', [code]);
    const [approval] = (await stack.http('bo', 'GET /v1/approvals?status=pending')).json.items;
    await stack.http('bo', `POST /v1/approvals/${approval.id}/decision`, { approve: true });
    await eventually(async () => (await stack.as('ana').getRun(run.id)).status === 'succeeded');

    const { calls } = (await stack.as('bo').receipt(run.id)).cells[0]!;
    expect(calls.filter(({ parentId }) => parentId)).toMatchObject([
      { state: 'applied' },
      { state: 'applied' },
    ]);
    expect(await verdictsOf(run)).toEqual(['same']);
  });

  it('is refused, not cut, when it would be over the limit', async () => {
    const run = await start('buyer', ['for _ in range(9): bx.ledger.get_scan()']);
    expect(run.cells[0]!.status).toBe('succeeded');
    await expect(stack.as('bo').receipt(run.id)).rejects.toMatchObject({
      code: 'too_large',
      message: expect.stringContaining('64 MB'),
    });
  });
});
