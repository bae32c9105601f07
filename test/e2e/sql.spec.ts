import { beforeAll, describe, expect, it } from '@jest/globals';
import { IBANS, type Shop, SHOPS, TABLES } from '../sql/databases.js';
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
