import { loadConfig } from '@bx/config';
import { type Json, scalarText } from '@bx/contract';
import { CallTokens, Masker, Rights, tableViewsFor, Tokenizer } from '@bx/policy';
import { Keyring } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { connect } from '../support/connector.js';
import { scratchFile } from '../support/scratch.js';
import { IBANS, type Shop, SHOPS, TABLES } from './databases.js';

const tokenizer = new Tokenizer(new Keyring('k'.repeat(32)), 'acme');
const [ADA, BEIJING] = IBANS.map((iban) => tokenizer.tokenFor(iban));
const vault = [{ token: ADA!, family: 'iban', value: IBANS[0]! }];
const attributes = { region: 'EU', regions: ['EU', 'US'], ids: [1, 4], odd: `E'U\\"` };

const ruled = (where: string, table = 'orders') => ({
  rows: [{ operations: [`erp.${table}`], where }],
});
const EU = ruled('region == user.region');
const MASKED = { mask: { amount: 'redact', iban: 'token', phone: 'partial' } };

describe.each(SHOPS)('SQL that code writes, on $product', ({ product, start }) => {
  let shop: Shop;
  let erp: Awaited<ReturnType<typeof connect>>;
  const own = <T>(postgres: T[], mariadb: T[]) => (product === 'postgres' ? postgres : mariadb);

  beforeAll(async () => {
    shop = await start();
    erp = await connect({ sql: { url: shop.url, tables: TABLES } });
  });

  /** Each row's values, as someone with these roles gets them. */
  async function ask(sql: string, ...held: object[]) {
    const roles = Object.fromEntries(
      (held.length > 0 ? held : [{}]).map((role, n) => [`r${n}`, { read: ['erp.query'], ...role }]),
    );
    const file = scratchFile('bx.yaml', JSON.stringify({ tenants: { acme: { roles } } }));
    const user = { subject: 'eva', roles: Object.keys(roles), attributes };
    const { operations } = erp.connector;
    const rights = new Rights(loadConfig(file, {}).tenants.get('acme')!, user, [], operations);
    const [query, tokens] = [erp.operationOf('query'), new CallTokens(tokenizer)];
    const send = erp.connector.prepare(query, { sql }, tableViewsFor(rights, query, tokens, vault));
    const reply = await send({ callId: 'c', tenant: 'acme', subject: 'eva' });
    const rows: Json[] = [];
    for await (const page of reply.kind === 'list' ? reply.pages : []) rows.push(...page.rows);
    const shown = new Masker(rights.masks, tokens).mask(rows) as object[];
    return shown.map((row) => Object.values(row));
  }
  const texts = (rows: Json[][]) =>
    rows.map((row) => row.map((value) => scalarText(value).replace(/E0$/, '')));
  const ids = async (table: string, ...roles: object[]) =>
    (await ask(`SELECT id FROM ${table} ORDER BY id`, ...roles)).flat();

  const ORDINARY = [
    'SELECT c.name, sum(o.amount) AS total FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY c.name ORDER BY 2, 1;',
    'WITH orders AS (SELECT * FROM orders WHERE amount > 1) SELECT count(*) FROM orders',
    'WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500) SELECT max(i) FROM n, orders',
    'SELECT id, rank() OVER w AS r, lag(id) OVER w AS l, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS s FROM orders WINDOW w AS (ORDER BY id) ORDER BY id',
    '(SELECT id FROM orders) UNION (SELECT id FROM order_lines) EXCEPT (SELECT 2) ORDER BY 1 LIMIT 4',
    `SELECT /* 名 */ '😀''--\n\t\u0001"' AS 名, orders.id -- note
       FROM orders WHERE EXISTS (SELECT 1 FROM order_lines l WHERE l.order_id = orders.id) ORDER BY 2`,
    `SELECT CASE WHEN note LIKE '1%' THEN upper(region) ELSE coalesce(region, '-') END AS c, extract(month FROM placed) AS m,
       cast(amount AS decimal(22, 1)) AS a, substring(note FROM 1 FOR 1) AS s, 1--1
       AS n FROM orders WHERE id IN (SELECT order_id FROM order_lines) AND id NOT BETWEEN 7 AND 8 ORDER BY id`,
    'SELECT (SELECT max(id) FROM orders), count(DISTINCT title) FROM (order_lines l LEFT JOIN products p ON p.id = l.product_id) HAVING count(*) > 0',
    ...own(
      [
        `SELECT to_char(date_trunc('month', placed + interval '1 day'), 'YYYY-MM') AS m, count(*) FILTER (WHERE id > 1), string_agg(note, ',' ORDER BY id) FROM public.orders GROUP BY ROLLUP (1) ORDER BY 1, 2`,
        `SELECT DISTINCT ON (c.id) c.profile ->> 'tier' AS t, x.id, g.g FROM customers c, LATERAL (SELECT id FROM "orders" WHERE customer_id = c.id) x, generate_series(1, 2) g ORDER BY c.id, x.id, g.g`,
        `SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id), bool_or(placed < current_date AND note SIMILAR TO '1%' AND id = ANY (ARRAY[1])) FROM orders`,
      ],
      [
        `SELECT date_format(date_add(placed, INTERVAL 1 DAY), "%Y-%m") AS m, sum(id > 1) AS n, group_concat(note ORDER BY id SEPARATOR ',') AS g FROM shop.orders GROUP BY m WITH ROLLUP`,
        "SELECT json_value(profile, '$.tier') AS t, if(o.id DIV 2, 'a\\'', left(name, 1)) AS i, timestampdiff(DAY, placed, '2025-06-01') AS d, convert(o.id, char) AS c FROM `customers` c JOIN orders o USING (id) ORDER BY id LIMIT 0, 2 # end",
        `SELECT median(id) OVER () AS m, year(placed) AS y, weekday(placed) AS w, placed - INTERVAL 1 MONTH AS p, note REGEXP '^1' AS r FROM orders ORDER BY id`,
      ],
    ),
  ];

  it.each(ORDINARY)('answers as the database does: %s', async (sql) => {
    if (product === 'mariadb') await shop.sql('SET max_recursive_iterations = 9999');
    const direct = (await shop.sql(sql)).map((row) => Object.values(row) as Json[]);
    expect(texts(await ask(sql))).toEqual(texts(direct));
    expect(texts(await ask(sql, ruled('id > 0')))).toEqual(texts(direct));
  });

  it('gives each value its type, and each column its own name', async () => {
    const sql = `SELECT o.id, c.id, amount, placed, profile FROM orders o, customers c WHERE o.id = 3 AND c.id = 2`;
    expect(JSON.stringify(await ask(sql))).toBe(
      '[[3,2,123456789012345678.91E0,"2025-02-20",{"tier":"tin"}]]',
    );
  });

  it.each([
    'SELECT * FROM salaries',
    'SELECT 1 FROM orders WHERE id IN (SELECT id FROM salaries)',
    'SELECT * FROM information_schema.tables',
    'SELECT * FROM (WITH salaries AS (SELECT 1) SELECT 1) a, salaries',
    'WITH a AS (SELECT * FROM salaries), salaries AS (SELECT 1) SELECT * FROM a',
    'SELECT 1; SELECT 2',
    'DELETE FROM orders',
    'EXPLAIN SELECT * FROM orders',
    'SELECT * FROM orders FOR UPDATE',
    'SELECT version()',
    'SELECT current_user',
    ...own(
      [
        'WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone',
        'SELECT * INTO copy FROM orders',
        'SELECT 1 UNION SELECT 1 FROM pg_stats',
        'SELECT pay_of(o) FROM orders o',
        'SELECT o.pay_of FROM orders o',
        'SELECT (o).pay_of FROM orders o',
        `SELECT ('port'::text).current_setting`,
        `SELECT t.current_setting FROM unnest(ARRAY['port']) t`,
        `SELECT current_setting.current_setting FROM jsonb_array_elements_text('["port"]') current_setting`,
        `SELECT query_to_xml('SELECT * FROM salaries', true, true, '')`,
        `SELECT set_config('role', 'none', true)`,
        `SELECT 'salaries'::regclass`,
        'SELECT to_json(NULL::salaries)',
        'SELECT public.lower(note) FROM orders',
        'SELECT pg_sleep(1)',
      ],
      [
        'SELECT pay_of(1)',
        'SELECT shop.pay_of(1)',
        'SELECT `shop`.`abs` (1)',
        'SELECT * FROM shop . salaries',
        'SELECT 1 /*! , (SELECT pay FROM shop.salaries) */',
        'SELECT 1 --(SELECT pay FROM shop.salaries)',
        'SELECT @@datadir',
        'SELECT id INTO @kept FROM orders',
        'SELECT NEXT VALUE FOR shop.tickets',
        `SELECT get_lock('a', 0)`,
        'SELECT * FROM orders LOCK IN SHARE MODE',
        'SELECT sleep(1)',
      ],
    ),
  ])('refuses %s', async (sql) => {
    await expect(ask(sql)).rejects.toHaveProperty('code', 'denied');
  });

  it('survives a query that is nested beyond reason', async () => {
    for (const deep of [
      `${'('.repeat(9000)}1${')'.repeat(9000)}`,
      `${'NOT '.repeat(9000)}1`,
      '1+'.repeat(20_000) + 1,
    ]) {
      const code = expect.stringMatching(/invalid_arguments|upstream_error/);
      await expect(ask(`SELECT ${deep} + x`)).rejects.toHaveProperty('code', code);
    }
    expect(await ids('products')).toEqual([1, 2]);
  });

  it('says what is wrong with a query, also to a caller who has masks', async () => {
    await expect(ask('SELECT FROM WHERE')).rejects.toHaveProperty('code', 'invalid_arguments');
    await expect(ask('SELECT * FROM order')).rejects.toThrow(/cannot be read|Did you mean/);
    await expect(ask('SELECT regoin FROM orders', MASKED)).rejects.toThrow('regoin');
  });

  describe('under row rules', () => {
    it.each([
      ['region == user.region', [1, 2]],
      ['region != "EU"', [3, 4, 5]],
      ['!(Region in user.regions)', [4, 5]],
      ['region == null || id in user.ids', [1, 4, 5]],
      ['!(amount < 10000)', [2, 3]],
      ['placed >= "2025-02-01" && row["note"].startsWith("(")', [3]],
      ['region.contains("u") || region.endsWith("S")', [3, 4]],
      ['region == user.odd || region == "EU "', []],
      ['"boss" in user.roles || customerId == id', [1, 2]],
      ['has(user.site) ? region == user.site : id == -1 + 3', [2]],
    ])('admits the rows that CEL does for %s', async (where, admitted) => {
      expect(await ids('orders', ruled(where))).toEqual(admitted);
    });

    it.each([
      ['region == user.site', 'you have no attribute "site"'],
      ['size(region) == 2', 'size(region) has no form in SQL'],
      ['id == user.region', 'id is int, and cannot be compared with "EU"'],
      ['regoin == "EU"', 'orders has no column regoin'],
    ])('denies the table for %s', async (where, reason) => {
      await expect(ids('orders', ruled(where))).rejects.toThrow(reason);
    });

    it.each(['orders', 'query', '*'])('takes a rule for erp.%s', async (name) => {
      const role = ruled('region == user.region', name);
      expect(await ids('orders', role)).toEqual([1, 2]);
      expect(await ids('order_lines', role)).toEqual([10, 20]);
      expect(await ids('products', role)).toEqual([1, 2]);
      expect(await ids('customers', role)).toEqual([1, 2, 3]);
    });

    it('denies everything under a rule that fits no table', async () => {
      await expect(ids('products', ruled('regoin == "EU"', 'query'))).rejects.toThrow('none of');
    });

    it('follows via and foreign keys, and joins the rows of several roles', async () => {
      const via = { field: 'product_id', operation: 'erp.products' };
      const { rows } = ruled('title == "Bolt"', 'products');
      const bolts = { rows: [...rows, { operations: ['erp.order_lines'], via }] };
      expect(await ids('order_lines', bolts)).toEqual([10, 30]);
      expect(await ids('order_lines', ruled('name == "Ada"', 'customers'))).toEqual([10, 30]);
      expect(await ids('orders', EU, ruled('id == 5'))).toEqual([1, 2, 5]);
      expect(await ids('orders', EU, {})).toHaveLength(5);
    });

    it.each([
      `SELECT count(*) FROM orders a WHERE EXISTS (SELECT 1 FROM orders b WHERE b.region = 'US') OR id < 99`,
      'WITH o AS (SELECT id FROM orders UNION SELECT order_id FROM order_lines) SELECT count(*) FROM o',
      ...own(
        [
          'SELECT count(*) FROM orders WHERE note::int > 0',
          'SELECT count(*) FROM orders WHERE 1 / (id - 3) < 9',
          `SELECT count(*) FROM orders WHERE '12' ~ note`,
          'SELECT count(o) FROM U&"\\006frders" o',
        ],
        [
          `SELECT count(*) FROM orders WHERE '12' REGEXP note`,
          'SELECT count(*) FROM orders WHERE exp(if(id = 3, 9999, 1)) > 0',
        ],
      ),
    ])('never evaluates anything on a hidden row: %s', async (sql) => {
      expect(await ask(sql, EU)).toEqual([[2]]);
    });
  });

  describe('under masks', () => {
    it('shows what any other read would', async () => {
      const sql =
        'SELECT iban AS a, phone AS b, memo AS c, profile AS d FROM customers ORDER BY id';
      expect(await ask(sql, MASKED)).toEqual([
        [ADA, '***4567', 'Pay to [***] soon', { tier: 'gold', iban: BEIJING }],
        [BEIJING, null, 'Ask bo@example.com first', { tier: 'tin' }],
        [ADA, '***', expect.stringContaining('Withheld'), null],
      ]);
      expect(await ask('SELECT amount AS a FROM orders WHERE id > 3 ORDER BY id', MASKED)).toEqual([
        ['***'],
        [null],
      ]);
      expect(await ask('SELECT old_value FROM changes ORDER BY id', MASKED)).toEqual([
        ['***'],
        ['Nut'],
      ]);
    });

    it('groups, joins and finds by tokens', async () => {
      const grouped = 'SELECT iban, count(*) FROM customers GROUP BY iban ORDER BY 2';
      expect(await ask(grouped, MASKED)).toEqual([
        [BEIJING, 1],
        [ADA, 2],
      ]);
      const joined = `SELECT a.id, b.id FROM customers a JOIN customers b ON a.iban = b.iban AND a.id < b.id WHERE a.iban = '${ADA}'`;
      expect(await ask(joined, MASKED)).toEqual([[1, 3]]);
      await expect(ask(joined.replace(ADA!, BEIJING!), MASKED)).rejects.toThrow('is not a token');
    });

    it('leaves the other columns to compute on, and judges rows by their real values', async () => {
      const sql = `SELECT upper(title) FROM products WHERE title LIKE 'Phone%' AND title = 'Phone case 15'`;
      expect(await ask(sql, MASKED)).toEqual([['PHONE CASE 15']]);
      expect(await ids('orders', { ...MASKED, ...ruled('amount > 10000') })).toEqual([2, 3]);
      const tier = own([`profile ->> 'tier'`], [`json_value(profile, '$.tier')`]).join();
      expect(await ask(`SELECT ${tier} AS t FROM customers WHERE id = 1`, MASKED)).toEqual([
        ['gold'],
      ]);
    });

    it.each([
      'SELECT sum(amount) FROM orders',
      'SELECT id FROM orders o WHERE o.amount > 10000',
      'SELECT id, amount FROM orders ORDER BY 2',
      'WITH t AS (SELECT amount AS x FROM orders) SELECT max(x) FROM t',
      `SELECT id FROM customers WHERE iban = '${IBANS[0]}'`,
      'SELECT left(iban, 2) FROM customers',
      'SELECT c.id FROM customers c JOIN products p ON p.title = c.iban',
      'SELECT id FROM customers WHERE iban IN (SELECT title FROM products)',
      'SELECT id FROM products WHERE id IN (SELECT amount FROM orders)',
      'SELECT id FROM products WHERE id < ALL (SELECT amount FROM orders)',
      'SELECT id FROM products WHERE (SELECT amount FROM orders WHERE id = 1) > 5',
      'SELECT max(x) FROM (SELECT (SELECT amount FROM orders WHERE id = 1) AS x) t',
      'WITH t (x) AS (SELECT amount FROM orders) SELECT max(x) FROM t',
      'WITH t (a, b, c, d, e, f) AS (SELECT * FROM orders) SELECT max(d) FROM t',
      'WITH t (a, b, c, d, e, f) AS (SELECT * FROM customers) SELECT substr(c, 2) FROM t',
      'SELECT max(x) FROM (SELECT title AS x FROM products UNION ALL SELECT amount FROM orders) t',
      'SELECT count(*) FROM (SELECT amount FROM orders UNION SELECT amount FROM orders) t',
      'SELECT phone FROM customers WHERE id = 1 EXCEPT SELECT phone FROM customers WHERE id > 1',
      'SELECT iban FROM customers INTERSECT SELECT title FROM products',
      'SELECT amount FROM orders UNION ALL SELECT amount FROM orders ORDER BY 1 DESC LIMIT 1',
      'SELECT * FROM orders ORDER BY 4 DESC LIMIT 1',
      'SELECT * FROM products p JOIN orders USING (id) ORDER BY 5',
      'SELECT DISTINCT * FROM (SELECT amount FROM orders) t',
      'SELECT count(*) FROM orders NATURAL JOIN (SELECT amount FROM orders) t',
    ])('refuses, and gives no wrong answer to, %s', async (sql) => {
      await expect(ask(sql, MASKED)).rejects.toThrow('is masked');
    });

    it.each([
      'WITH t (a, b, c, d, e, f) AS (SELECT * FROM orders) SELECT d FROM t',
      'WITH t (a, b, c, d, e, f) AS (SELECT * FROM customers) SELECT c, d, lower(e) FROM t',
      `SELECT replace(memo, '@', ' ') AS m FROM customers`,
      'SELECT concat(old_value, 1) AS v FROM changes',
      'SELECT ALL o.* FROM orders o',
      ...own(
        [
          'SELECT o::text AS a, c::text AS b, to_json(c) AS j FROM orders o, customers c',
          `SELECT profile ->> 'iban' AS p FROM customers`,
        ],
        [`SELECT json_value(profile, '$.iban') AS p FROM customers`],
      ),
    ])('reveals nothing through %s', async (sql) => {
      const hidden = /9998|8999|84247|7777|37040044|3704 0044|20041010|1234567\b|example/;
      const shown = JSON.stringify(await ask(sql, { ...MASKED, maskText: { email: 'redact' } }));
      expect(shown.replace(/xsealed\w+|tok1\w+/g, '')).not.toMatch(hidden);
    });

    it.each([
      ['SELECT * FROM orders ORDER BY 1 DESC', 5],
      ['SELECT DISTINCT o.* FROM orders o, products', 5],
      ['SELECT * FROM orders UNION ALL SELECT * FROM orders ORDER BY 1', 10],
      ['(SELECT amount FROM orders) UNION ALL (SELECT amount FROM orders)', 10],
      ['(SELECT amount FROM orders)', 5],
      ['WITH orders AS (SELECT * FROM orders) SELECT * FROM orders ORDER BY 2', 5],
      ['WITH t (x, n) AS (SELECT amount, id FROM orders) SELECT x FROM t WHERE n > 3', 2],
      ['SELECT * FROM (SELECT amount FROM orders) t, ((SELECT phone FROM customers)) u', 15],
      ['SELECT (SELECT amount FROM orders o WHERE o.id = p.id) AS x FROM products p', 2],
      ['SELECT id FROM products WHERE EXISTS (SELECT amount FROM orders)', 2],
      ['SELECT id FROM customers WHERE iban IN (SELECT iban FROM customers WHERE id = 1)', 2],
      ['SELECT id FROM customers WHERE iban = ANY (SELECT iban FROM customers WHERE id = 1)', 2],
      ['SELECT iban FROM customers UNION SELECT iban FROM customers', 2],
      ['SELECT * FROM orders NATURAL JOIN products', 2],
    ])('still answers %s', async (sql, count) => {
      expect(await ask(sql, MASKED)).toHaveLength(count);
    });

    it('finds a text that only looks masked, and refuses to look for one that is', async () => {
      const role = { maskText: { phone: 'redact', email: 'redact' } };
      await shop.sql(`INSERT INTO changes VALUES (3, 'title', 'PO-2025-000123')`);
      const withValue = (text: string) =>
        ask(`SELECT id FROM changes WHERE old_value = '${text}'`, role);
      const found = await withValue('PO-2025-000123');
      await shop.sql('DELETE FROM changes WHERE id = 3');
      expect(found).toEqual([[3]]);
      await expect(withValue('bo@example.com')).rejects.toThrow('no row could be found');
    });

    it('knows every pattern of maskText', async () => {
      const patterns = ['email', 'phone', 'card', 'iban', 'cn_id', 'cn_mobile'];
      const maskText = Object.fromEntries(patterns.map((pattern) => [pattern, 'redact']));
      const sql =
        'SELECT lower(iban) AS a, lower(phone) AS b, lower(name) AS c FROM customers WHERE id = 1';
      expect(await ask(sql, { maskText })).toEqual([['[***]', '[***]', 'ada']]);
    });
  });
});
