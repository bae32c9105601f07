import { beforeAll, describe, expect, it } from '@jest/globals';
import { IBANS, type Shop, SHOPS, TABLES } from '../sql/databases.js';
import { runBx } from '../support/bx-process.js';
import { keysFor, Stack } from '../support/stack.js';

const BY_CUSTOMER = `
  SELECT c.name, sum(o.amount) AS total FROM orders o JOIN customers c ON c.id = o.customer_id
  GROUP BY c.name ORDER BY total DESC`;

const shops = new Map<string, Shop>();
let stack: Stack;

beforeAll(async () => {
  for (const { product, start } of SHOPS) shops.set(product, await start());
  const queries = {
    all_orders: 'SELECT id, region FROM orders',
    at_least: 'SELECT id FROM orders WHERE amount >= :least',
    takings: 'SELECT sum(amount) AS n FROM orders',
  };
  const connectors = Object.fromEntries(
    [...shops].map(([product, { url }]) => [product, { sql: { url, tables: TABLES, queries } }]),
  );
  const rows = [...shops.keys()].map((product) => ({
    operations: [`${product}.query`],
    where: 'region == user.region',
  }));
  const roles = {
    analyst: { read: ['*'] },
    regional: { read: ['*'], rows },
    own_region: { rows },
    masked: { mask: { amount: 'redact', iban: 'token' } },
  };
  const keys = keysFor({
    ana: ['analyst'],
    eva: ['regional'],
    max: ['analyst', 'masked'],
    bo: ['admin'],
    val: ['auditor', 'approver', 'masked'],
    eve: ['auditor', 'approver', 'own_region'],
  }).map((key) => ({ ...key, attributes: { region: 'EU' } }));
  stack = await Stack.start({
    tenants: { acme: { keys, roles, connectors, agents: { helper: {} } } },
  });
});

it('has the doctor say what a row rule does to each table', async () => {
  const { stdout } = await runBx(['doctor', '--json', '--config', stack.configPath]);
  const { findings } = JSON.parse(stdout) as { findings: { check: string; detail: string }[] };
  const detail = findings.find(
    ({ check }) => check === 'Rows of the role regional of acme',
  )?.detail;
  for (const product of shops.keys()) {
    expect(detail).toMatch(RegExp(`^Filtered: .*${product}.orders\\b.*region == user.region`, 'm'));
    expect(detail).toMatch(RegExp(`^Filtered through a parent: .*${product}.order_lines`, 'm'));
    expect(detail).toMatch(RegExp(`^Allowed as unrelated: .*${product}.products`, 'm'));
    expect(detail).toMatch(RegExp(`^Denied: .*${product}.takings`, 'm'));
  }
});

describe.each(SHOPS)('bx.$product.query', ({ product }) => {
  const cell = async (subject: string, code: string) =>
    (await stack.session(subject, 'helper')).exec(`db = bx.${product}\n${code}`);
  async function valueOf(subject: string, code: string) {
    const { value, error } = await cell(subject, code);
    expect(error).toBeUndefined();
    return value;
  }

  it('answers a question over two tables as the database does, in exact decimals', async () => {
    const expected = await shops.get(product)!.sql(BY_CUSTOMER);
    const code = `
df = db.query.frame(sql="""${BY_CUSTOMER}""")
[[name, type(total).__name__, str(total)] for name, total in zip(df["name"], df["total"])]`;
    expect(expected).toHaveLength(3);
    expect(await valueOf('ana', code)).toEqual(
      expected.map(({ name, total }) => [name, 'Decimal', total]),
    );
  });

  it('gives an empty result its columns', async () => {
    const code = `
sql = "SELECT id, amount AS total FROM orders WHERE id < 0"
df = db.query.frame(sql=sql)
[list(df.columns), len(df), int(df["total"].sum()), db.query(sql=sql), db.query.first(1, sql=sql)]`;
    expect(await valueOf('ana', code)).toEqual([['id', 'total'], 0, 0, [], []]);
    const script = `await bx.${product}.query({ sql: 'SELECT id FROM orders WHERE id < 0' })`;
    const session = await stack.session('ana', 'helper');
    const { value } = await stack.as('ana').execute(session.id, script, { language: 'javascript' });
    expect(value).toEqual([]);
  });

  it("denies a named query's bound on a masked column, whatever its name", async () => {
    expect(await valueOf('ana', 'len(db.at_least(least=10000))')).toBe(2);
    expect((await cell('max', 'db.at_least(least=10000)')).error?.message).toContain(
      'masked field',
    );
  });

  it('tells the model its tables, and nothing of the others', async () => {
    const code = `[str(bx.describe("${product}.query")), str(bx.search("quantity"))]`;
    const [described, found] = (await valueOf('ana', code)) as string[];
    expect(described).toContain('amount: Decimal, placed: date str');
    expect(described).toContain('orders.customer_id = customers.id');
    expect(described).not.toContain('salaries');
    expect(found).toContain(`${product}.query`);
  });

  it('holds a row rule beneath the query, and over the named queries beside it', async () => {
    const code = `
try: takings = db.takings()
except bx.Error as error: takings = error.code
[str(db.query(sql="SELECT sum(amount) AS n FROM orders")[0]["n"]), len(db.all_orders()), takings]`;
    expect(await valueOf('eva', code)).toEqual(['94245.52', 2, 'denied']);
  });

  it('gives tokens that a later query can use, and stores no masked value in the clear', async () => {
    const code = `
[row] = db.query(sql="SELECT iban AS account FROM customers WHERE id = 1")
db.query(sql=f"SELECT c.id, amount AS a FROM customers c JOIN orders o ON o.id = c.id WHERE iban = '{row['account']}' ORDER BY 1")`;
    expect(await valueOf('max', code)).toEqual([
      { id: 1, a: '***' },
      { id: 3, a: '***' },
    ]);
    expect(await stack.everythingStored()).not.toContain(IBANS[0]);
  });

  it('is withheld from reviewers whose own rules hide what it may have read', async () => {
    const withheld = async (subject: string, sql: string) => {
      const { id, error } = await cell(subject, `db.query(sql="${sql}")`);
      expect(error).toBeUndefined();
      const seen = await Promise.all(['bo', 'val', 'eve'].map((one) => stack.as(one).getCell(id)));
      return seen.map((one) => one.withheld?.code);
    };
    const disguised = "SELECT 'EU' AS region, max(amount) AS x FROM orders";
    expect(await withheld('ana', disguised)).toEqual([undefined, 'hidden_fields', 'hidden_rows']);
    expect((await withheld('max', 'SELECT amount AS x FROM orders'))[1]).toBeUndefined();
    expect((await withheld('eva', disguised))[2]).toBeUndefined();
    expect((await withheld('ana', 'SELECT count(*) FROM products'))[2]).toBeUndefined();
  });
});
