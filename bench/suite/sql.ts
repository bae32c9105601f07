import { mkdtempSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { timeFirstCell } from '../cells.js';
import { compare, interleave, verdict } from '../figures.js';
import { benchFile, type Rig } from '../rig.js';
import { startRoles } from '../roles.js';

const ROWS = 1_000_000;
const TARGET = 2;
const ORDERS = `
  CREATE TABLE orders AS
  SELECT n AS id, n % 5000 AS customer_id, (ARRAY['EU', 'US', 'APAC'])[n % 3 + 1] AS region,
         (n * 0.01)::numeric(12, 2) AS amount, date '2025-01-01' + n % 365 AS placed
  FROM generate_series(1, ${ROWS}) AS n`;
const QUERY = 'SELECT * FROM orders';
const SUMMARY = '[len(df), str(df.amount.sum())]';
const EXPECTED = `[${ROWS}, '5000005000.00']`;

/** A table of a Postgres of its own, into a DataFrame with exact decimals. */
export async function sql(rig: Rig): Promise<boolean> {
  const folder = mkdtempSync(join(rig.folder, 'dwh-'));
  const { url } = rig.add(await startPostgres(folder, folder));
  const admin = new pg.Client(url);
  await admin.connect();
  await admin.query(ORDERS);
  await admin.query('VACUUM ANALYZE orders');
  await admin.end();

  const { bx } = await startRoles(rig, {
    BX_CONFIG: benchFile('configs/warehouse.yaml'),
    BENCH_DWH_URL: url,
  });
  const python = rig.peer('plain_python');
  const plain = `
import pandas as pd, psycopg
with psycopg.connect("${url}") as connection:
    cursor = connection.execute("${QUERY}")
    df = pd.DataFrame(cursor.fetchall(), columns=[column.name for column in cursor.description])
${SUMMARY}`;
  const cell = `df = bx.dwh.query.frame(sql="${QUERY}")\n${SUMMARY}`;

  console.log('1,000,000 SQL rows of five columns into a DataFrame: 3 rounds');
  const times = await interleave(
    { rounds: 3, warmUps: 1, settleMs: 1000 },
    {
      'plain Python': () => python.time(plain, EXPECTED),
      bx: () => timeFirstCell(bx, cell, EXPECTED),
    },
  );
  const ratio = compare(times).bx;
  console.log(`The machine's load over the last minute: ${loadavg()[0]?.toFixed(1)}`);
  return verdict(`at most ${TARGET} times`, ratio <= TARGET);
}
