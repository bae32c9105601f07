import pg from 'pg';
import { DataDir } from '../../apps/cli/src/local/data-dir.js';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { hasMariaDb, startMariaDb } from '../support/mariadb.js';
import { atEnd, scratchDir } from '../support/scratch.js';

export const TABLES = ['customers', 'orders', 'order_lines', 'products', 'changes'];
export const IBANS = ['DE89370400440532013000', 'FR1420041010050500013M02606'];

/** Both databases take this as it is. The US order's note is no number, no date and no pattern. */
const SHOP = `
  CREATE TABLE customers (id int PRIMARY KEY, name varchar(50), iban varchar(34), phone varchar(20),
                          memo text, profile json);
  INSERT INTO customers VALUES
    (1, 'Ada', '${IBANS[0]}', '030 1234567', 'Pay to ${IBANS[0]} soon', '{"tier": "gold", "iban": "${IBANS[1]}"}'),
    (2, '北京', '${IBANS[1]}', NULL, 'Ask bo@example.com first', '{"tier": "tin"}'),
    (3, 'Cy', '${IBANS[0]}', '123', 'Was de89 3704 0044 0532 0130 00', NULL);
  CREATE TABLE orders (id int PRIMARY KEY, customer_id int, region varchar(5), amount decimal(20, 2),
                       placed date, note varchar(50), FOREIGN KEY (customer_id) REFERENCES customers (id));
  INSERT INTO orders VALUES
    (1, 1, 'EU', 9998.50, '2025-01-15', '1'), (2, 2, 'EU', 84247.02, '2025-02-01', '2'),
    (3, 1, 'US', 123456789012345678.91, '2025-02-20', '(hidden'), (4, 3, 'eu', 0.10, NULL, '4'),
    (5, 3, NULL, NULL, '2025-03-31', '5');
  CREATE TABLE products (id int PRIMARY KEY, title varchar(50));
  INSERT INTO products VALUES (1, 'Bolt'), (2, 'Phone case 15');
  CREATE TABLE order_lines (id int PRIMARY KEY, order_id int, product_id int, quantity int);
  INSERT INTO order_lines VALUES (10, 1, 1, 5), (20, 2, 2, 7), (30, 3, 1, 900);
  CREATE TABLE changes (id int, field varchar(20), old_value varchar(50));
  INSERT INTO changes VALUES (1, 'amount', '7777.25'), (2, 'title', 'Nut');
  CREATE TABLE salaries (id int, pay int);
  INSERT INTO salaries VALUES (1, 55555)`;

export type Shop = Awaited<ReturnType<typeof startMariaDb>>;

async function postgresShop(): Promise<Shop> {
  const dataDir = await DataDir.open(scratchDir());
  const postgres = await startPostgres(dataDir.path, dataDir.runtime);
  const admin = new pg.Client(postgres.url);
  await admin.connect();
  atEnd(async () => {
    for (const part of [{ close: () => admin.end() }, postgres, dataDir]) await part.close();
  });
  await admin.query(`${SHOP}; ANALYZE;
    CREATE FUNCTION pay_of(orders) RETURNS int LANGUAGE sql AS 'SELECT max(pay) FROM salaries'`);
  return { url: postgres.url, sql: async (text) => (await admin.query(text)).rows };
}

export async function mariaDbShop(): Promise<Shop> {
  const shop = await startMariaDb();
  await shop.sql(`${SHOP}; CREATE SEQUENCE tickets`);
  return shop;
}

export const SHOPS = [
  { product: 'postgres', start: postgresShop },
  ...(hasMariaDb ? [{ product: 'mariadb', start: mariaDbShop }] : []),
];
