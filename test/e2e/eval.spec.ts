import { beforeAll, expect, it } from '@jest/globals';
import { readSuite } from '../../apps/cli/src/evaluation/suite.js';
import { runBx } from '../support/bx-process.js';
import { demoErp, ERP_TOKEN } from '../support/demo-erp.js';
import { startModelServer } from '../support/model-server.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';

const SUITE = 'examples/demo-questions/suite.yaml';
const HELD_OUT = 'examples/demo-questions/held-out.yaml';

const TABLES = {
  orders: `order_id int, material_code text, supplier_id int, status text, quantity int,
           amount numeric, margin_rate numeric, order_date date, due_date date`,
  suppliers: 'supplier_id int, name text, name_zh text, country text, rating numeric',
  inventory: 'material_code text, warehouse text, on_hand int, reserved int, reorder_point int',
  inspections: `order_id int, supplier_id int, material_code text, result text, sample_size int,
                defects int`,
};

let stack: Stack;
let erp: Awaited<ReturnType<typeof demoErp>>;
let model: Awaited<ReturnType<typeof startModelServer>>;

async function evaluate(suite: string, args: string[], env = {}) {
  const bx = await runBx(['eval', suite, ...args], {
    env: { BX_URL: stack.url, BX_API_KEY: secretOf('ana'), ...env },
  });
  return { ...bx, report: args.includes('--json') && bx.stdout && JSON.parse(bx.stdout) };
}

async function rowsOf(table: string) {
  const rows: object[] = [];
  for (let total = 1; rows.length < total;) {
    const url = `${erp.url}/${table}?limit=1000&offset=${rows.length}`;
    const page = await (
      await fetch(url, { headers: { authorization: `Bearer ${ERP_TOKEN}` } })
    ).json();
    rows.push(...page.results);
    total = page.total;
  }
  return rows;
}

beforeAll(async () => {
  [model, erp] = await Promise.all([startModelServer(), demoErp()]);
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['admin'] }),
        connectors: { erp: erp.connector },
        roles: {
          analyst: {
            read: ['erp.*'],
            writeUnattended: ['erp.add_note'],
            mask: { phone: 'redact' },
          },
        },
        agents: { buyer: { instructions: 'Amounts are in USD.' } },
      },
    },
  });
});

it("ships answers that Postgres also finds in the ERP's rows", async () => {
  for (const [table, columns] of Object.entries(TABLES)) {
    await stack.sql(`CREATE TABLE ${table} (${columns})`);
    await stack.sql(
      `INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1)`,
      [JSON.stringify(await rowsOf(table))],
    );
  }
  const { questions } = readSuite(SUITE);
  expect(questions.length).toBeGreaterThanOrEqual(30);

  for (const { id, sql, answer } of [...questions, ...readSuite(HELD_OUT).questions]) {
    const rows = await stack.sql(`SET timezone = 'UTC'; ${sql}`);
    const found = rows
      .flatMap(Object.values)
      .map((value) => (isNaN(value) ? value : Number(value)));
    expect({ id, answer }).toEqual({ id, answer: found });
  }
});

it('tells right first time from right after repair and from wrong, and sends no write', async () => {
  const suite = scratchFile(
    'suite.json',
    JSON.stringify({
      questions: ['first', 'repaired', 'wrong'].map((id) => ({ id, question: id, answer: 42 })),
    }),
  );
  model.script(
    ...[{ calls: ['bx.erp.add_note(id=1, text="x")\n6 * 7'] }, { text: 'It is 42.' }],
    ...[{ calls: ['six * 7'] }, { calls: ['6 * 7'] }, { text: 'It is 42.' }],
    ...[{ calls: ['6 * 8'] }, { text: 'It is 48.' }],
  );

  const { report, stderr, exitCode } = await evaluate(suite, ['--json', '--min-success', '70']);

  expect(report.totals.all).toMatchObject({
    ...{ questions: 3, rightFirstTime: 1, rightAfterRepair: 2 },
    ...{ turns: 7, outputTokens: 140 },
  });
  expect(stderr).toMatch(/^wrong {2}wrong .*expected 42; got "It is 48."$/m);
  expect(exitCode).toBe(1);
  expect(await erp.ledger()).toEqual([]);
});

it('has a baseline of JSON tools, whose calls are masked and audited alike', async () => {
  const [name] = readSuite(SUITE).questions.find(({ id }) => id === 'supplier-name')!.answer;
  model.script(
    { calls: [{ name: 'erp_get_suppliers', json: '{"result_page":3}' }] },
    { calls: [{ name: 'erp_get_supplier', json: '{"id":17}' }] },
    { text: `It is ${name}.` },
  );

  const args = ['--baseline', '--config', stack.configPath, '--only', 'supplier-name', '--json'];
  const { report } = await evaluate(SUITE, args);

  expect(report).toMatchObject({ mode: 'tools', totals: { all: { rightFirstTime: 1, turns: 3 } } });
  expect(model.requests[0].messages[0].content).toContain('Amounts are in USD.');
  const page = JSON.parse(model.told(1));
  expect([page.total, page.rows.length, page.rows[0].supplier_id]).toEqual([60, 10, 21]);
  expect(JSON.parse(model.told(2))).toMatchObject({ name, phone: '***' });
  const calls = await stack
    .as('bo')
    .audit({ sessionId: report.outcomes[0].sessionId, kind: 'call' });
  expect(calls).toHaveLength(2);
});

it('gives the baseline pages of --page-rows, and says whether another follows', async () => {
  model.script(
    { calls: [{ name: 'erp_get_suppliers', json: '{}' }] },
    { calls: [{ name: 'erp_get_suppliers', json: '{"result_page":2}' }] },
    { calls: [{ name: 'count', json: '{}' }] },
    { text: 'I do not know.' },
  );
  const args = ['--baseline', '--config', stack.configPath, '--only', 'chinese-suppliers'];

  await evaluate(SUITE, [...args, '--page-rows', '30']);

  const pages = [1, 2].map((turn) => JSON.parse(model.told(turn)));
  expect(pages.map((page) => page.next_result_page)).toEqual([2, null]);
  expect(pages.flatMap(({ rows }) => rows.map((row) => row.supplier_id))).toEqual(
    Array.from({ length: 60 }, (_, index) => index + 1),
  );
  expect(JSON.stringify(model.requests[0].tools)).toContain('30 rows a page');
  expect(JSON.parse(model.told(3)).error).toMatch(/no tool "count". The tools are erp_get_orders/);
  expect((await evaluate(SUITE, [...args, '--page-rows', '2.5'])).stderr).toContain(
    'a whole number from 1 to 1000',
  );
});

it.each([
  '<tool_call>{"name": "erp_get_order", "arguments": {"id": 1500}}</tool_call>',
  'I will call:\n{"name": "erp_get_order", "arguments": {"id": 1500}}\nIt gives {"invented": {}}',
])('puts the tools in the prompt for a server without tool calls, and reads %j', async (text) => {
  model.script({ text }, { text: '不知道。' });
  const env = { BX_MODEL_URL: model.url, BX_MODEL: 'stand-in', BX_MODEL_ACTIONS: 'fence' };

  const { stdout } = await evaluate(SUITE, ['--baseline', '--only', 'zh-order-quantity'], env);

  expect(model.requests[0].tools).toBeUndefined();
  expect(JSON.stringify(model.requests[1].messages)).not.toContain('invented');
  expect(model.told(1)).toMatch(/^<tool_response>\n\{"order_id":1500,/);
  expect(stdout).toMatch(/^all +1 +0 \(0%\) +0 \(0%\) +2\.0/m);
});

it('names the line of a fault in the suite, and stops if the model cannot be asked', async () => {
  const suite = scratchFile(
    'suite.yaml',
    'questions:\n  - id: a\n    question: Why?\n    anwser: 1\n',
  );
  expect((await evaluate(suite, [])).stderr).toContain(':4: questions.0.anwser is not a known key');

  model.script();
  const { stderr, exitCode } = await evaluate(SUITE, []);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('could not be put to the model')]);
});
