// What a model is told of the catalog and of its cells. The model's replies are scripted.

import { beforeAll, describe, expect, it } from '@jest/globals';
import { serve } from '../support/http-server.js';
import { callIn, type Reply, startModelServer } from '../support/model-server.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';
import { openedRows } from '../support/stored-data.js';

const ORDERS = [
  { order_id: 1, region: 'north', supplier_id: 7, amount: 100, net: '9998.50', zip: '01067' },
  { order_id: 2, region: 'south', supplier_id: 8, amount: 50, net: '84247.02', zip: '80331' },
];
const TABLES: Record<string, object[]> = {
  orders: ORDERS,
  order_lines: [1, 2, 3].map((n) => ({ line: n, order_id: 1, product: 'bolt' })),
  suppliers: [{ supplier_id: 7, country: 'DE' }],
  tickets: [
    { ref: 'T-SECRET', hours: 1.5, iban: 'DE89370400440532013000', site: { id: 4, open: true } },
    { ref: 'T-HIDDEN', hours: 2, iban: null, site: { id: 5, open: false } },
  ],
};

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;

function run(replies: Reply[], { subject = 'ana', agent = 'plain' } = {}) {
  model.script(...replies, { text: 'Done.' });
  return stack.as(subject).run({ agent, goal: 'Go' });
}

function described(name: string) {
  const typeOf = (value: unknown) => ({ type: typeof value === 'number' ? 'integer' : 'string' });
  const fields = Object.entries(TABLES[name]![0]!).map(([field, value]) => [field, typeOf(value)]);
  const rows = { type: 'array', items: { type: 'object', properties: Object.fromEntries(fields) } };
  const page = { type: 'object', properties: { total: { type: 'integer' }, items: rows } };
  const paging = ['offset', 'limit'].map((name) => ({ name, in: 'query', schema: typeOf(0) }));
  const ok = { description: 'OK', content: { 'application/json': { schema: page } } };
  return { get: { operationId: `get_${name}`, parameters: paging, responses: { 200: ok } } };
}

beforeAll(async () => {
  model = await startModelServer();
  const erp = await serve(({ url }) => {
    const rows = TABLES[url.pathname.slice(1)]!;
    const items = rows.slice(Number(url.searchParams.get('offset')));
    return url.pathname === '/tickets' ? rows : { total: rows.length, items };
  });
  const responses = { 200: { description: 'OK' } };
  const paths = {
    ...Object.fromEntries(Object.keys(TABLES).map((name) => [`/${name}`, described(name)])),
    '/tickets': {
      get: { operationId: 'get_tickets', responses },
      post: { operationId: 'add_ticket', responses },
    },
  };
  const document = { openapi: '3.0.3', info: { title: 'ERP', version: '1' }, paths };
  const openapi = scratchFile('erp.json', JSON.stringify(document));
  const server = { baseUrl: model.url, model: 'stand-in' };
  const rows = [{ operations: ['erp.get_orders'], where: 'region == "north"' }];
  stack = await Stack.start({
    models: { default: server, coached: { ...server, coaching: true } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['all'], al: ['all'], nora: ['north'], bo: ['approver'] }),
        connectors: { erp: { openapi, baseUrl: erp.url, description: 'Orders and tickets' } },
        approvals: { holdMs: 0 },
        roles: {
          all: { read: ['erp.*'] },
          north: { read: ['erp.*'], write: ['erp.*'], rows, mask: { iban: 'token' } },
        },
        agents: { plain: {}, coached: { model: 'coached' } },
      },
    },
  });
});

describe('a figure', () => {
  it.each([
    `print('Note:', 1976, 'orders')`,
    `print('Error (E42): late'); print(1976)`,
    `print('Error (runtime_error): late\\nHint: none'); print(1976)`,
    `print('[… 1976 bytes cut …]')`,
  ])('is traced to the cell %j', async (code) => {
    const result = await run([{ calls: [code] }, { text: 'There are 1,976.' }], {
      agent: 'coached',
    });
    expect(result).toMatchObject({
      steps: 2,
      figures: [{ source: 'cell', cellId: result.cells[0]!.id }],
    });
    expect(model.told(1)).toContain('If this settles the goal');
  });
});

describe('a list', () => {
  it.each([
    ['ana', 'bx.erp.get_orders()', 'list_whole', 'erp.get_orders gave the whole list, 2 rows.'],
    ['ana', 'bx.erp.get_orders.first(1)', 'list_first', 'gave only the first 1 rows.'],
    ['nora', 'bx.erp.get_orders()', 'list_scoped', 'may not be all that the company has'],
  ])('that %s gets from %s is %s', async (subject, call, code, words) => {
    const { cells } = await run([{ calls: [`len(${call})`] }], { subject });
    expect(cells[0]!.facts[0]).toMatchObject({ code, operation: 'erp.get_orders' });
    expect(model.told(1)).toContain(words);
  });

  it('has one note for all the calls of its operation', async () => {
    await run([{ calls: ['len(bx.erp.get_order_lines.map([{}] * 20))'] }]);
    expect(model.told(1)).toMatch(/^Note: .* 60 rows, counted over 20 calls\.\nOutput/);
  });

  it('is not called whole when its system gives no sign of that', async () => {
    const { cells } = await run([{ calls: ['len(bx.erp.get_tickets())'] }]);
    expect([cells[0]!.facts, model.told(1)]).toEqual([[], 'Output:\n2']);
  });

  it('keeps its facts through a wait for approval and a replay', async () => {
    const { id, cells } = await run([{ calls: ['bx.erp.get_orders()\nbx.erp.add_ticket()'] }], {
      subject: 'nora',
    });
    await stack.as('bo').decide(cells[0]!.approvalId!, { approve: true });
    for await (const event of stack.as('nora').events(id)) void event;
    expect(model.told(1)).toMatch(/all 1 rows that your role may see[^]*1 writes already happened/);
  });
});

describe('numbers held as text', () => {
  it.each([
    'bx.erp.get_orders.frame().net.max()',
    'max(row["net"] for row in bx.erp.get_orders())',
    callIn('javascript', '(await bx.erp.getOrders()).map((row) => row.net).sort().at(-1)'),
    'import pandas as pd\ndf = pd.DataFrame({"net": ["1,998.50", None, "10,000"]})\ndf["net"].max()',
    'import pandas as pd\ndf = pd.DataFrame({"net": ["1500", "2300", "N/A"]})\ndf.net.sum()',
    'import polars as pl\ndf = pl.DataFrame({"net": ["9", "80"]})\ndf["net"].max()',
  ])('are pointed out after %j', async (call) => {
    const { cells } = await run([{ calls: [call] }]);
    expect(cells[0]!.facts.at(-1)).toMatchObject({ code: 'numbers_as_text', field: 'net' });
    expect(model.told(1)).toMatch(/^Note: These fields hold numbers as text: net\. Convert/);
  });

  it('are not seen in ids, codes or dates', async () => {
    const columns = '"part_no": ["9", "80"], "plant": ["1000", "2000"], "day": ["2026-01-02"] * 2';
    const code = `import pandas as pd\ndf = pd.DataFrame({${columns}})\nlen(df)`;
    expect((await run([{ calls: [code] }])).cells[0]).toMatchObject({ value: 2, facts: [] });
  });
});

describe('the hint for a missing field', () => {
  const total = (field: string) =>
    `print(orders.groupby("${field}", dropna=False).amount.sum().sum())`;
  const fail = (field: string, agent: string) =>
    run([{ calls: [`orders = bx.erp.get_orders.frame()\n${total(field)}`] }], { agent });

  it.each(['plain', 'coached'])('offers %s no merge that would repeat an order', async (agent) => {
    await fail('product', agent);
    expect(model.told(1)).toMatch(/get_order_lines.*inflates totals: filter by the matching ids/);
    expect(model.told(1)).not.toContain('.merge(');
  });

  it('offers a coached model a merge that keeps the total, orders without a match included', async () => {
    const { sessionId } = await fail('country', 'coached');
    const [, merge] = /first write: (.*)/.exec(model.told(1))!;
    const { stdout } = await stack.as('ana').execute(sessionId, `${merge}\n${total('country')}`);
    expect(stdout).toBe('150\n');
  });
});

describe('a figure window', () => {
  it.each([
    ['plt.plot([1, 2], [1, 2, 3])', 0],
    ['plt.title("Sales"); plt.plot([1]); plt.bar(["a"], [1, 2, 3], width=[1, 2])', 0],
    ['try: plt.plot([1, 2], [1, 2, 3])\nexcept ValueError: plt.show()', 0],
    ['plt.plot([1, 2]); plt.show(); plt.plot([1, 2], [1, 2, 3])', 1],
    ['plt.title("Sales"); plt.plot({}["sales"])', 0],
    ['plt.plot([1, 2]); 1 / 0', 1],
    ['first = plt.gca(); first.plot([1]); plt.figure(); first.plot([1, 2], [1])', 0],
    ['bx.erp.get_orders.frame().plot(y="amount"); bx.erp.get_orders.frame().plot(y="no")', 1],
    ['plt.figure(); plt.subplots()[1].table([["a"]])', 1],
    ['plt.figure().text(0.5, 0.5, "No data")', 1],
  ])('after %j gives %d images', async (code, count) => {
    const { exec } = await stack.session('ana', 'plain');
    const { artifacts } = await exec(`import matplotlib.pyplot as plt\n${code}`);
    expect(artifacts).toHaveLength(count);
  });
});

describe('fields that the schema omits', () => {
  const promptOf = async (subject: string) => {
    await run([], { subject });
    return model.requests[0].messages[0].content;
  };

  it('are known to later runs of the same role, by name and type alone', async () => {
    await (await stack.session('ana', 'plain')).exec('bx.erp.get_tickets()');
    const fields = 'ref: str, hours: float, iban: str|None, site: dict';
    expect(await promptOf('al')).toContain(`Returns DataFrame{${fields}}`);
    const { exec } = await stack.session('al', 'plain');
    const { stdout } = await exec('print(bx.describe("erp.get_tickets"))');
    expect(stdout).toContain('site: {id: int, open: bool}');
    expect(await stack.as('al').catalog({ q: 'hours' })).toMatchObject([
      { name: 'erp.get_tickets' },
    ]);

    expect(await promptOf('nora')).not.toContain('hours');
    const stored = await openedRows(stack.databaseUrl, stack.keyring, ['learned_fields']);
    expect(stored).toContain('site.open');
    expect(stored).not.toMatch(/SECRET|HIDDEN|DE89/);
  });
});

it("teaches an MCP client's model what this caller will meet", async () => {
  const toolsOf = async (subject: string) => {
    const request = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
    return (await stack.http(subject, 'POST /mcp', request)).text;
  };
  const lessons = [/bx\.changes/, /approve it/, /masked: iban/, /not the company's/];
  const [plain, governed] = [await toolsOf('ana'), await toolsOf('nora')];
  expect(plain).toContain('erp (4): Orders and tickets');
  expect(lessons.filter((lesson) => lesson.test(plain))).toEqual([]);
  expect(lessons.filter((lesson) => lesson.test(governed))).toEqual(lessons);
});
