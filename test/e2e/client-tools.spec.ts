import { BxClient } from '@bx/client';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { blocksOf } from '../docs/markdown.js';
import { approveNext } from '../support/approve-next.js';
import { type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { lossyProxy } from '../support/lossy-proxy.js';
import { startModelServer } from '../support/model-server.js';
import { type Python, pythonWithClient } from '../support/python-client.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';

/** What the scripted stand-in for a model runs. */
const CODE = `
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(3) as pool:
    print(*pool.map(lambda amount: bx.app.double(amount=amount), [1, 2, 3]))
try:
    bx.app.broken()
except bx.Error as error:
    print(error)
print(bx.app.book(line={"amount": 100.0, "due": "2030-01-02"}))
print(bx.ask("Which plant?", choices=["Leeds", "Hull"]))
`;
const PRINTED = /^2 4 6\n.*No such rate.*\nNone\nHull\n$/;

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;
let python: Python;
let erp: LedgerSystem;
let lossyUrl: string;

beforeAll(async () => {
  [model, erp] = await Promise.all([startModelServer(), ledgerSystem()]);
  const acme = {
    keys: keysFor({ ana: [], bo: ['approver'], una: ['trusted'] }),
    connectors: { erp: erp.connector },
    roles: { trusted: { read: ['*'], writeUnattended: ['*'] } },
    agents: { buyer: {} },
  };
  const env = { BX_MODEL_URL: model.url, BX_MODEL: 'stand-in' };
  [stack, python] = await Promise.all([
    Stack.start({ tenants: { acme } }, { env }),
    pythonWithClient(),
  ]);
  lossyUrl = (await lossyProxy(stack.url)).url;
});

async function printedBy(runId: string) {
  return (await stack.as('ana').getRun(runId)).cells[0]!.stdout;
}

describe('over a connection that keeps breaking', () => {
  it.each(['sync', 'async'])("answers with Python's functions: %s", async (kind) => {
    model.script({ calls: [CODE] }, { text: 'Done.' });
    const env = { BX_URL: lossyUrl, BX_API_KEY: secretOf('ana') };
    const [{ stdout }] = await Promise.all([
      python(['test/python-client/use_tools.py', kind], env),
      approveNext(stack.as('bo')),
    ]);

    const { id, ...outcome } = JSON.parse(stdout);
    expect(await printedBy(id)).toMatch(PRINTED);
    expect(outcome).toEqual({
      status: 'succeeded',
      booked: [expect.stringMatching(/^100(\.0)? 2030 book$/)],
    });
    expect(JSON.stringify(model.requests[0])).toContain('Doubles an amount.');
  });

  it('undoes a cell and a run from Python, once each', async () => {
    const cell = await (
      await stack.session('una', 'buyer')
    ).exec('bx.erp.update_order(id=1, amount=5)');
    model.script({ calls: ['bx.erp.update_order(id=2, amount=6)'] }, { text: 'Done.' });
    const run = await stack.as('una').run({ agent: 'buyer', goal: 'Cut order 2.' });

    const env = { BX_URL: lossyUrl, BX_API_KEY: secretOf('una') };
    const { stdout } = await python(['test/python-client/take_back.py', cell.id, run.id], env);
    const twice = [
      { undone: 1, leftAlone: [] },
      { undone: 0, leftAlone: [{ reason: 'undone' }] },
    ];
    expect(JSON.parse(stdout)).toMatchObject([...twice, ...twice]);
    expect(erp.ledger.map(({ id, body }) => `${id} ${body.amount}`)).toEqual([
      '1 5',
      '2 6',
      '1 100',
      '2 100',
    ]);
  });

  it("answers with TypeScript's functions", async () => {
    model.script({ calls: [CODE] }, { text: 'Done.' });
    const bx = new BxClient(lossyUrl, secretOf('ana'));
    const booked: number[] = [];
    const threeAtOnce = Promise.withResolvers<void>();
    let calls = 0;
    const double = async ({ amount }: { amount: number }) => {
      if (++calls === 3) threeAtOnce.resolve();
      await threeAtOnce.promise;
      return amount * 2;
    };
    const book = ({ line }: { line: { amount: number } }) => void booked.push(line.amount + 1);
    const parameters = { type: 'object', properties: { amount: { type: 'number' } } };
    const tools = [
      { name: 'double', effect: 'read' as const, parameters, execute: double },
      {
        name: 'broken',
        effect: 'read' as const,
        execute: () => Promise.reject(new Error('No such rate')),
      },
      book,
    ];

    const [asking] = await Promise.all([
      bx.run({ agent: 'buyer', goal: 'Use the tools.', tools }),
      approveNext(stack.as('bo')),
    ]);
    expect(asking.requests).toMatchObject([{ kind: 'question' }]);
    await expect(bx.attend(asking.id, { onQuestion: () => 'York' })).rejects.toMatchObject({
      code: 'invalid_request',
    });
    const run = await bx.attend(asking.id, { tools, onQuestion: ({ choices }) => choices![1] });

    expect(run.cells[0]!.stdout).toMatch(PRINTED);
    expect([run.status, calls, booked]).toEqual(['succeeded', 3, [101]]);
  });
});

it('ends the wait for a question that nobody answers, when its run is cancelled', async () => {
  model.script({ calls: ['bx.ask("Still there?")'] });
  const bx = stack.as('ana');
  const { id } = await bx.run({ agent: 'buyer', goal: 'Ask.' }, { wait: false });
  const onQuestion = () => bx.cancelRun(id).then(() => new Promise(() => undefined));
  expect((await bx.attend(id, { onQuestion })).status).toBe('cancelled');
});

it("runs the guide's Python", async () => {
  model.script({ calls: ['bx.app.rate(currency="EUR")'] }, { text: 'It is 0.92.' });
  const { text } = blocksOf('docs/guides/call-the-api.md').find(({ tags }) =>
    tags.includes('file=ask.py'),
  )!;
  const env = { BX_URL: stack.url, BX_API_KEY: secretOf('ana') };
  const { stdout } = await python(['-c', text.replace('"assistant"', '"buyer"')], env);
  expect(stdout).toBe('succeeded It is 0.92.\n');
  expect(model.told(1)).toContain('0.92');
});

it("passes the Python client's own tests", async () => {
  const { stderr } = await python(['test/python-client/transport_test.py']);
  expect(stderr).toMatch(/Ran [1-9]\d* tests[^]*\nOK\n$/);
});
