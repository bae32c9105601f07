import type { Cell } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { LANGCHAIN_SCRIPTS, runOnLangChain, standInReviewer } from '../langchain/scripts.js';
import { runBx } from '../support/bx-process.js';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';
import { moveOn } from '../support/waits.js';

const BOOKS_API = `
openapi: 3.1.0
paths:
  /lines: { get: { operationId: getLines } }
  /secrets: { get: { operationId: getSecrets } }
  /v2/total: { get: { operationId: getV2Total } }
  /parts: { get: { operationId: getPart } }
  /flaky: { get: { operationId: getRate } }
  /meet: { get: { operationId: meet, parameters: [{ name: n, in: query, schema: { type: integer } }] } }
  /entries/{entry_id}:
    get: { operationId: getEntry, parameters: [{ name: entry_id, in: path, schema: { type: integer } }] }
`;
const MEETING = 4;

let stack: Stack;
let config: object;
let stock: Awaited<ReturnType<typeof stockSystem>>;
let books: Awaited<ReturnType<typeof serve>>;
let model: Awaited<ReturnType<typeof startModelServer>>;
let erp: Awaited<ReturnType<typeof demoErp>>;

async function startBooks() {
  let meeting: (() => void)[] = [];
  let rateRequests = 0;
  return serve(async ({ url }, response) => {
    if (url.pathname === '/lines') return Array.from({ length: 2500 }, (_line, n) => ({ n }));
    if (url.pathname === '/v2/total') return '{"amount":12345678901234567.89}';
    if (url.pathname === '/flaky') {
      if (++rateRequests % 3 === 0) return { rate: 1.25 };
      return void response.writeHead(409).end();
    }
    if (url.pathname !== '/meet') return `{"id":${url.pathname.split('/')[2]},"iban":"DE0212"}`;

    // Answers only once several are in flight together, and then the last first.
    await new Promise<void>((arrive) => {
      if (meeting.unshift(arrive) < MEETING) return;
      for (const release of meeting) release();
      meeting = [];
    });
    return { n: Number(url.searchParams.get('n')) };
  });
}

const open = async (agent = 'buyer') => (await stack.session('ana', agent)).id;
const run = (id: string, language: string, code: string) =>
  stack.as('ana').execute(id, code, { language });

async function decide(cell: Cell, approve: boolean) {
  expect(cell.status).toBe('waiting_approval');
  await stack.as('bo').decide(cell.approvalId!, { approve });
  return moveOn(stack.as('ana'), cell);
}

/** What every driver must do, in both languages. */
export function conformanceSuite(driver: string) {
  beforeAll(() => start(driver));

  beforeEach(() => {
    stock.parts.clear();
    stock.applied.length = books.requests.length = 0;
  });

  describe.each(['python', 'javascript'])('in %s', inOneLanguage);
  describe('two languages in one session', inTwoLanguages);
  describe("code written for LangChain's interpreter", besideLangChain);
}

async function start(driver: string) {
  [stock, books, model, erp] = await Promise.all([
    stockSystem(),
    startBooks(),
    startModelServer(),
    demoErp(),
  ]);
  const small = { timeoutMs: 1500, maxCalls: 2 };
  config = {
    sandbox: { driver },
    models: {
      default: { baseUrl: model.url, model: 'stand-in' },
      reviewing: { baseUrl: (await standInReviewer()).url, model: 'stand-in' },
    },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['admin'] }),
        connectors: {
          erp: erp.connector,
          stock: { ...stock.connector, idempotencyHeader: 'Idempotency-Key' },
          books: { openapi: scratchFile('books.yaml', BOOKS_API), baseUrl: books.url },
        },
        roles: {
          analyst: {
            read: ['erp.*', 'stock.*', 'books.meet', 'books.get_l*', 'books.get_v*'].concat(
              'books.get_entry',
              'books.get_part',
              'books.get_rate',
            ),
            write: ['stock.update_part'],
            mask: { iban: 'redact' },
          },
        },
        agents: {
          buyer: { limits: { timeoutMs: 60_000, javascript: { timeoutMs: 60_000 } } },
          small: { limits: { ...small, javascript: { ...small, maxCalls: 3 } } },
          reviewer: { model: 'reviewing', languages: ['javascript'] },
        },
        approvals: { holdMs: 0 },
      },
    },
  };
  stack = await Stack.start(config);
}

function inOneLanguage(language: string) {
  // A gVisor sandbox takes seconds to start, so most tests share a session.
  let usual: string | undefined;
  const pick = (python: string, javascript: string) =>
    language === 'python' ? python : javascript;
  const exec = async (python: string, javascript: string, id?: string) =>
    run(id ?? (usual ??= await open()), language, pick(python, javascript));
  // A session remembers its writes and records, and the stock system forgets them after each test.
  const execApart = async (python: string, javascript: string) =>
    exec(python, javascript, await open());

  it('a list is whole, or its first rows', async () => {
    const cell = await exec(
      '[sum(line["n"] for line in bx.books.get_lines()), bx.books.get_lines.first(2)]',
      '[(await bx.books.getLines()).reduce((sum, { n }) => sum + n, 0), await bx.books.getLines.first(2)]',
    );
    expect(cell.value).toEqual([3_123_750, [{ n: 0 }, { n: 1 }]]);
  });

  it('numbers keep their digits, fields are masked, and the call is audited', async () => {
    const cell = await exec(
      'e = bx.books.get_entry(entry_id=9007199254740993)\nprint(e["id"] + 2, e["iban"], bx.books.get_v2_total()["amount"] + 1)',
      'const e = await bx.books.getEntry({ entryId: 9007199254740993n })\nconsole.log(`${e.id + 2n}`, e.iban, (await bx.books.getV2Total()).amount.plus(1))',
    );
    expect(cell.stdout).toBe('9007199254740995 *** 12345678901234568.89\n');
    expect(books.requests[0]!.url.pathname).toBe('/entries/9007199254740993');
    const query = `sessionId=${cell.sessionId}&operation=books.get_entry`;
    expect((await stack.http('bo', `GET /v1/audit?${query}`)).json.items).toMatchObject([
      { subject: 'ana', outcome: 'ok', cellId: cell.id },
    ]);
  });

  it.each([
    ['books.get_secrets', 'denied'],
    ['books.get_line', 'unknown_operation'],
    ['books.get_entry', 'invalid_arguments'],
  ])('calling %s fails as %s, at its line', async (name, code) => {
    const cell = await exec(`1\nbx.call("${name}")`, `1\nawait bx.call("${name}")`);
    expect([cell.error, books.requests]).toMatchObject([{ code, line: 2 }, []]);
  });

  it('the catalog can be searched and described', async () => {
    const cell = await exec(
      '[bx.search("entry")[0]["name"], bx.describe("books.get_entry")]',
      '[(await bx.search("entry"))[0].name, await bx.describe("books.getEntry")]',
    );
    expect(cell.value).toEqual([
      'books.get_entry',
      expect.stringContaining(pick('get_entry(', 'getEntry(')),
    ]);
  });

  it('map runs calls together, and keeps their order', async () => {
    const cell = await exec(
      '[r["n"] for r in bx.books.meet.map({"n": n} for n in range(4))]',
      '(await bx.books.meet.map([0, 1, 2, 3].map((n) => ({ n })))).map(({ n }) => n)',
    );
    expect(cell.value).toEqual([0, 1, 2, 3]);
  });

  it.each([
    [true, 'sent', 1],
    [false, 'rejected', 0],
  ])('a write in a try block still waits, and is told: %s', async (approve, outcome, applied) => {
    const waiting = await execApart(
      'try:\n  bx.stock.update_part(id=1, price=5); outcome = "sent"\nexcept bx.Error as e: outcome = e.code\noutcome',
      'try { await bx.stock.updatePart({ id: 1, price: 5 }); "sent" } catch (e) { e instanceof bx.Error && e.code }',
    );
    expect(stock.applied).toEqual([]);
    expect([(await decide(waiting, approve)).value, stock.applied.length]).toEqual([
      outcome,
      applied,
    ]);
  });

  it('a cell that is resumed sends the arguments that were approved', async () => {
    const waiting = await execApart(
      'import random, time, uuid\nbx.stock.update_part(id=1, stamp=[random.random(), time.time(), str(uuid.uuid4())])',
      'await bx.stock.updatePart({ id: 1, stamp: [Math.random(), Date.now(), crypto.randomUUID()] })',
    );
    const { stamp } = waiting.changes[0]!.arguments as { stamp: unknown };
    expect([(await decide(waiting, true)).value, stock.applied]).toMatchObject([
      { stamp },
      [{ stamp }],
    ]);
  });

  it('writes that wait at once are approved together', async () => {
    const waiting = await execApart(
      'def raise_price(n): return {"id": n, "price": 10 + n}\n[p["price"] for p in bx.stock.update_part.map(map(raise_price, (1, 2, 3)))]',
      `await Promise.all([1, 2, 3].map(async (id) => {
  const { price } = await bx.stock.getPart({ id })
  return (await bx.stock.updatePart({ id, price: price + id })).price
}))`,
    );
    const cell = await decide(waiting, true);
    expect([cell.value, stock.applied.length]).toEqual([[11, 12, 13], 3]);
  });

  it('a change set asks once, and is sent in order', async () => {
    const waiting = await execApart(
      `with bx.changes("Reprice") as changes:
  for n in (3, 1, 2): bx.stock.update_part(id=n, price=bx.stock.get_part(id=n)["price"] + n)
[part["price"] for part in changes.results]`,
      `const parts = await bx.changes('Reprice', async () => {
  for (const id of [3, 1, 2]) bx.stock.updatePart({ id, price: (await bx.stock.getPart({ id })).price + id })
})
parts.map(({ price }) => price)`,
    );
    expect((await decide(waiting, true)).value).toEqual([13, 11, 12]);
    expect(stock.applied.map(({ id }) => id)).toEqual([3, 1, 2]);
  });

  it("a loop over the other language's function asks once, and sends what was approved", async () => {
    const id = await open();
    await run(
      id,
      pick('javascript', 'python'),
      pick(
        'const stamp = async (id, at) => { console.log(id); return (await bx.stock.updatePart({ id, stamp: [at, Date.now(), Math.random()] })).id }\nconst reprice = (id) => bx.stock.updatePart({ id, price: 2 })',
        'import random, time\ndef stamp(id, at): print(id); return bx.stock.update_part(id=id, stamp=[at, time.time(), random.random()])["id"]\ndef reprice(id): bx.stock.update_part(id=id, price=2)',
      ),
    );
    const waiting = await exec(
      'import time\n[print("next") or bx.javascript.stamp(n, time.time()) for n in (1, 2, 3)]',
      'const ids = []; for (const n of [1, 2, 3]) { console.log("next"); ids.push(await bx.python.stamp(n, Date.now())) }; ids',
      id,
    );
    const { changes } = await stack.as('bo').getApproval(waiting.approvalId!);
    expect([changes.length, stock.applied]).toEqual([3, []]);
    const stdout = 'next\n1\nnext\n2\nnext\n3\n';
    expect(await decide(waiting, true)).toMatchObject({ value: [1, 2, 3], stdout });
    expect(stock.applied).toMatchObject(changes.map((change) => change.arguments as object));

    const collected = await exec(
      'with bx.changes("Both"):\n  bx.javascript.reprice(5)\n  bx.stock.update_part(id=4, price=1)',
      'await bx.changes("Both", async () => { bx.python.reprice(5); bx.stock.updatePart({ id: 4, price: 1 }) })',
      id,
    );
    expect(collected.changes).toHaveLength(2);
    await decide(collected, true);
    expect(stock.applied.map((part) => part.id)).toEqual([1, 2, 3, 5, 4]);
  });

  it('a change set whose code fails sends nothing', async () => {
    const cell = await exec(
      'with bx.changes("No"):\n  bx.stock.update_part(id=1, price=1)\n  1 / 0',
      'await bx.changes("No", async () => { await bx.stock.updatePart({ id: 1, price: 1 }); null.x })',
    );
    expect([cell.error?.code, cell.changes, stock.applied]).toEqual(['runtime_error', [], []]);
  });

  it("calls are counted against the language's limit", async () => {
    const cell = await exec(
      'for n in range(9): bx.books.get_entry(entry_id=n)',
      'for (let n = 0; n < 9; n++) await bx.books.getEntry({ entry_id: n })',
      await open('small'),
    );
    expect([cell.error?.code, `${books.requests.length}`]).toEqual(['call_limit', pick('2', '3')]);
  });

  it('a cell that raises keeps its work, and one that is killed does not', async () => {
    const id = await open('small');
    await exec(
      'rows = [1]; bx.shared["n"] = 1; 1 / 0',
      'const rows = [1]; bx.shared.n = 1; null.x',
      id,
    );
    const killed = await exec(
      'rows.append(2); bx.shared["n"] = 2\nwhile True: pass',
      'rows.push(2); bx.shared.n = 2; for (;;);',
      id,
    );
    expect(killed.error?.code).toBe('timeout');
    expect((await exec('[rows, bx.shared["n"]]', '[rows, bx.shared.n]', id)).value).toEqual([
      [1],
      1,
    ]);
  });

  it('a saved file is an artifact', async () => {
    const cell = await exec('bx.save("ж", "note.txt")', 'bx.save("ж", "note.txt")');
    expect((await stack.http('ana', `GET /v1/artifacts/${cell.artifacts[0]!.id}`)).text).toBe('ж');
  });

  it("a subagent's answer comes back", async () => {
    const cell = await exec(
      'bx.task("Review bolts", agent="reviewer")',
      'await task({ description: "Review bolts", subagentType: "reviewer" })',
    );
    expect(cell.value).toBe('{"subject":"bolts"}');
  });
}

function inTwoLanguages() {
  const START = `import pandas as pd, decimal, time
double = lambda n: 2 * n
looked_up = []
def look_up(n): looked_up.append([bx.stock.get_part(id=n)["id"], time.time()])
bx.shared["parts"] = pd.DataFrame({"id": [9007199254740993, 2], "name": ["bolt", None]})
bx.shared["rates"] = {"EUR": decimal.Decimal("1.10")}`;
  const CHANGE = `const count = ((n) => () => ++n)(0); count()
bx.shared.parts.push({ id: 3, name: typeof bx.shared.parts[0].id })
bx.shared.total = new Decimal(bx.shared.rates.EUR).times(3)
await bx.python.look_up(7)
const order = []
await Promise.all([0, 1, 2, 3].map(async (n) => order.push((await bx.books.meet({ n })).n)))
order`;

  async function mixedSession() {
    const id = await open();
    await run(id, 'python', START);
    const { error, ...cell } = await run(id, 'javascript', CHANGE);
    expect(error).toBeUndefined();
    return { id, cell };
  }

  async function expectWhole({ id, cell }: { id: string; cell: Pick<Cell, 'value'> }) {
    const check =
      'print(bx.shared["parts"].id.tolist(), bx.shared["parts"].name[2], bx.shared["rates"], repr(double(bx.shared["total"])))';
    expect((await run(id, 'python', check)).stdout).toBe(
      "[9007199254740993, 2, 3] bigint {'EUR': Decimal('1.10')} Decimal('6.6')\n",
    );
    const typed = await run(id, 'typescript', '[count() as number, order]');
    expect(typed).toMatchObject({ value: [2, cell.value], notices: [] });
    const called = await run(id, 'python', '[[n for n, _ in looked_up], bx.javascript.count()]');
    expect(called.value).toEqual([[7], 3]);
  }

  it('share values and tables, which a fork has too', async () => {
    const { id, cell } = await mixedSession();
    const fork = await stack.as('ana').forkSession(id);
    await expectWhole({ id, cell });
    await run(id, 'javascript', 'delete bx.shared.rates');
    expect((await run(id, 'python', 'sorted(bx.shared)')).value).toEqual(['parts', 'total']);
    await expectWhole({ id: fork.id, cell });
  });

  it('refuse what cannot be shared, at the line that tries', async () => {
    const id = await open();
    for (const [value, code] of [
      ['() => 1', 'invalid_arguments'],
      ['"x".repeat(17e6)', 'too_large'],
    ]) {
      const { error } = await run(id, 'javascript', `\nbx.shared.a = ${value}`);
      expect(error).toMatchObject({ code, line: 2 });
    }
  });

  it("are only the agent's own, of which the first is the default", async () => {
    const route = `POST /v1/sessions/${await open('reviewer')}/cells`;
    expect((await stack.http('ana', route, { language: 'python', code: '1' })).json).toMatchObject({
      code: 'unsupported_language',
      detail: expect.stringContaining('Use: javascript, typescript.'),
    });
    expect((await stack.http('ana', route, { code: 'typeof 1' })).json.value).toBe('number');
  });

  it("do not call one that is not the agent's", async () => {
    const { error } = await run(await open('reviewer'), 'javascript', 'await bx.python.double(1)');
    expect(error?.code).toBe('unsupported_language');
  });

  it('replay from a receipt', async () => {
    const { id } = await mixedSession();
    model.script({ calls: ['bx.shared["total"]'] }, { text: 'Done.' });
    const done = await stack.as('ana').run({ agent: 'buyer', goal: 'Total?', sessionId: id });
    const env = { BX_URL: stack.url, BX_API_KEY: secretOf('bo') };
    const receipt = (await runBx(['audit', 'export', '--run', done.id], { env })).stdout;

    const { stdout } = await runBx(['replay', scratchFile('receipt.json', receipt), '--json']);
    expect(JSON.parse(stdout).cells).toMatchObject(Array(3).fill({ result: 'same' }));
  });

  it("survive their worker's death, by snapshot or by replay, and repeat no call", async () => {
    const [saved, replayed] = [await mixedSession(), await mixedSession()];
    await eventually(
      async () =>
        (await stack.sql('SELECT FROM snapshots WHERE cell_id = $1', [saved.cell.id])).length,
    );
    await stack.process.stop('SIGKILL');
    stack = await Stack.start(config, { dataDir: stack.dataDir });
    await stack.sql(
      'DELETE FROM workers WHERE lease_until < (SELECT max(lease_until) FROM workers)',
    );
    await stack.sql('DELETE FROM snapshots WHERE session_id = $1', [replayed.id]);

    await expectWhole(saved);
    await expectWhole(replayed);
    expect(books.requests).toHaveLength(2 * MEETING);
  });
}

function besideLangChain() {
  let theirs: unknown[][];
  beforeAll(async () => {
    theirs = await runOnLangChain({ erpUrl: erp.url, booksUrl: books.url });
  });

  it.each(LANGCHAIN_SCRIPTS.map((script, index) => ({ ...script, index })))(
    'gives the same results: $title',
    async ({ cells, index }) => {
      const id = await open();
      const ours = [];
      for (const code of cells) {
        const { value, stdout, error } = await run(id, 'javascript', code);
        ours.push({ value, stdout, error });
      }
      expect(ours).toEqual(theirs[index]);
      expect(ours.at(-1)?.value).toBeTruthy();
    },
  );

  it('is told which connectors share a name', async () => {
    const { error } = await run(await open(), 'javascript', 'await tools.getPart({ id: 1 })');
    expect(error?.message).toMatch(
      /getPart could be (?=.*bx\.stock\.getPart)(?=.*bx\.books\.getPart)/,
    );
  });
}
