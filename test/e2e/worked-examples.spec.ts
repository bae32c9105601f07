import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import type { Cell } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { demoErp, ERP_TOKEN } from '../support/demo-erp.js';
import { scratchFile } from '../support/scratch.js';
import { secretOf, Stack } from '../support/stack.js';

const DATA = join(resolve(PACKAGE_ROOT, process.env.BX_DATASETS ?? '../shared'), 'data');
const NAB = join(DATA, 'nab-machine-temperature');
const ABT_BUY = join(DATA, 'abt-buy');

let stack: Stack;

beforeAll(async () => {
  const config = parse(example('bx.yaml'));
  // The benchmark holds the examples to the default time; a busy test machine cannot.
  config.tenants.acme.agents.analyst = { limits: { timeoutMs: 100_000 } };
  const { url } = await demoErp(existsSync(NAB) ? folderWithNabSeries() : undefined);
  // A demo ERP that serves a folder has no orders.
  config.tenants.acme.connectors.erp = parse(
    example('bx.yaml').replaceAll('${ERP_URL}', (await demoErp()).url),
  ).tenants.acme.connectors.erp;
  const env = { BX_API_KEY: secretOf('ana'), ERP_URL: url, ERP_TOKEN };
  stack = await Stack.start(config, { env });
});

describe('sensor anomalies', () => {
  it('finds the planted spikes and the hourly cycle, and draws them', async () => {
    const cell = await (await open()).run(example('sensor-anomalies/detect.py'));
    expect(cell.stdout).toBe(
      '6 of 60,480 readings are beyond 3 sigma.\nThe main cycle takes 1.0 hours.\n',
    );
    expect(cell.artifacts).toMatchObject([
      { name: 'sensor.png', mediaType: 'image/png', summary: expect.stringContaining('1.0 h') },
      { name: 'anomalies.csv', mediaType: 'text/csv', summary: '6 rows of time, value, sigmas' },
    ]);

    const [, ...rows] = (await download(cell, 'anomalies.csv')).toString().trim().split('\r\n');
    const planted = [1, 2, 3, 4, 5, 6].map((n) => Date.UTC(2024, 0, 1) + (n * 10_000 - 1) * 10_000);
    expect(rows.map((row) => Date.parse(`${row.split(',')[0]}Z`))).toEqual(planted);
  });

  itWith(NAB, 'scores on NAB as docs/internals/evaluation.md says', async () => {
    const session = await open({
      'anomaly_windows.csv': readFileSync(join(NAB, 'anomaly_windows.csv')),
    });
    const code = example('sensor-anomalies/detect.py').replace('kiln_week', 'machine_temperature');
    expect((await session.run(code)).stdout).toContain('of 22,695 readings');
    expectDocumented(await session.run(example('sensor-anomalies/score_anomalies.py')));
  });
});

describe('value at risk', () => {
  it('agrees with the closed form, whose prices agree with an integral of the payoff', async () => {
    const session = await open();
    const cell = await session.run(example('value-at-risk/value_at_risk.py'));
    expect(cell.artifacts).toMatchObject([{ name: 'losses.png' }]);

    const { value } = await session.run('[value_at_risk, closed_form(0.99)]');
    const [simulated, closedForm] = value as [number, number];
    expect(closedForm / lossAtFirstPercentile()).toBeCloseTo(1, 4);
    expect(Math.abs(simulated / closedForm - 1)).toBeLessThan(0.05);
  });

  it('gets its rates as Decimal, and can ask for the first few', async () => {
    const { value } = await (await open()).run('repr(bx.treasury.get_rate_curve.first(1))');
    expect(value).toBe("[{'years': 0.0833, 'zero_rate': Decimal('0.031')}]");
  });
});

describe('reconciliation', () => {
  it('pairs two generated ledgers, and marks what is left', async () => {
    const made = await (await open()).run(example('reconciliation/make_ledgers.py'));
    const files = await Promise.all(
      made.artifacts.map(async ({ name }) => [name, await download(made, name)] as const),
    );
    const session = await open(Object.fromEntries(files));
    await session.run(example('reconciliation/reconcile.py'));
    expectDocumented(await session.run(example('reconciliation/score_matches.py')));

    const { value } = await session.run(`import openpyxl
rows = list(openpyxl.load_workbook("reconciliation.xlsx")["Pairs"].iter_rows(min_row=2))
fees = [row for row in rows if row[-1].value == "amounts differ"]
[sorted({(row[-1].value, row[0].fill.fgColor.rgb) for row in rows}),
 {row[-3].value for row in fees}, {(len(row[0].value), len(row[3].value)) for row in rows}]`);
    const colours = [
      ['amounts differ', 'FFFCD5B4'],
      ['matched', 'FFC6EFCE'],
      ['review', 'FFFFEB9C'],
    ];
    expect(value).toEqual([colours, [-15], [[6, 18]]]);
  });

  itWith(ABT_BUY, 'scores on Abt-Buy as docs/internals/evaluation.md says', async () => {
    const session = await open({
      'ledger.csv': readFileSync(join(ABT_BUY, 'abt.csv')),
      'statement.csv': readFileSync(join(ABT_BUY, 'buy.csv')),
      'matches.csv': readFileSync(join(ABT_BUY, 'matches.csv')),
    });
    await session.run(example('reconciliation/reconcile.py').replace('"amount"', '"price"'));
    expectDocumented(await session.run(example('reconciliation/score_matches.py')));
  });
});

describe('supplier statement', () => {
  it('is checked against the ERP, for a workbook with a chart and a report', async () => {
    const statement = Buffer.from(example('supplier-statement/statement.csv'));
    const session = await open({ 'statement.csv': statement });
    const cell = await session.run(example('supplier-statement/check_statement.py'));
    expect(cell.stdout).toBe(
      'Blue Heron Circuits bills $456,356.16, and we received $445,063.44. 5 items explain the difference of $11,292.72.\n',
    );
    expect(cell.artifacts).toMatchObject([
      { name: 'reconciliation.xlsx' },
      { name: 'report.docx', mediaType: expect.stringContaining('wordprocessingml') },
    ]);

    const reader = await open({
      'a.xlsx': await download(cell, 'reconciliation.xlsx'),
      'a.docx': await download(cell, 'report.docx'),
    });
    const { value } = await reader.run(`import docx, openpyxl
book, report = openpyxl.load_workbook("/mnt/data/a.xlsx"), docx.Document("/mnt/data/a.docx")
{"formulas": [c.value for sheet in book for row in sheet for c in row if c.data_type == "f"],
 "charts": {sheet.title: len(sheet._charts) for sheet in book}, "freight": book["Statement"]["B16"].value,
 "findings": [" ".join(row.cells[n].text for n in (0, 1, 4)) for row in report.tables[0].rows[1:]]}`);
    expect(value).toEqual({
      formulas: ['=SUM(B2:B7)', '=SUM(C2:C7)', '=SUM(D2:D7)'],
      charts: { Summary: 1, Orders: 0, Statement: 0 },
      freight: '=== Freight, flat rate ===',
      findings: [
        '17004 Amount differs 100.00',
        '17242 Not billed -2,268.07',
        '17445 Billed again 9,005.81',
        '18299 Order is cancelled 2,654.98',
        'none No such order 1,800.00',
      ],
    });
  });
});

function example(path: string) {
  return readFileSync(join(PACKAGE_ROOT, 'examples', path), 'utf8');
}

function folderWithNabSeries() {
  const name = 'machine_temperature.csv';
  return dirname(scratchFile(name, readFileSync(join(NAB, name))));
}

function itWith(folder: string, title: string, test: () => Promise<void>) {
  if (existsSync(folder)) it(title, test);
  else it.skip(`${title}: BX_DATASETS does not hold the data set`, test);
}

async function open(files: Record<string, Buffer> = {}) {
  const { id, exec } = await stack.session('ana', 'analyst');
  for (const [name, bytes] of Object.entries(files)) {
    await stack.as('ana').uploadFile(id, name, bytes);
  }
  return {
    async run(code: string) {
      const cell = await exec(code);
      expect(cell.error).toBeUndefined();
      return cell;
    },
  };
}

async function download({ artifacts }: Cell, name: string) {
  return Buffer.from(await stack.as('ana').artifact(artifacts.find((a) => a.name === name)!.id));
}

function expectDocumented({ stdout }: Cell) {
  expect(stdout).toMatch(/^Precision .+\nRecall /);
  expect(readFileSync(join(PACKAGE_ROOT, 'docs/internals/evaluation.md'), 'utf8')).toContain(
    stdout,
  );
}

/** The demo treasury's book, priced with no use of the Black-Scholes formula. */
function lossAtFirstPercentile() {
  const [volatility, horizon, firstPercentile] = [0.22, 10 / 252, -2.326348];
  const terms = [0, 0.0833, 0.25, 0.5, 1, 2, 5];
  const rates = [0.031, 0.031, 0.032, 0.0335, 0.035, 0.037, 0.04];
  const book = [
    { side: 1, strike: 100, years: 0.5, quantity: 10_000 },
    { side: 1, strike: 110, years: 1.5, quantity: 6000 },
    { side: -1, strike: 95, years: 0.75, quantity: -8000 },
    { side: -1, strike: 85, years: 2, quantity: -5000 },
  ];

  const rate = (years: number) => {
    const next = terms.findIndex((term) => term > years);
    const share = (years - terms[next - 1]!) / (terms[next]! - terms[next - 1]!);
    return rates[next - 1]! * (1 - share) + rates[next]! * share;
  };
  const grown = (level: number, years: number, shock: number) =>
    level *
    Math.exp((rate(years) - volatility ** 2 / 2) * years + volatility * years ** 0.5 * shock);
  const worth = (level: number, elapsed: number) => {
    let total = 0;
    for (const { side, strike, years, quantity } of book) {
      const left = years - elapsed;
      for (let shock = -8; shock < 8; shock += 0.001) {
        const payoff = Math.max(0, side * (grown(level, left, shock) - strike));
        const weight = (0.001 * Math.exp(-(shock ** 2) / 2)) / Math.sqrt(2 * Math.PI);
        total += quantity * payoff * weight * Math.exp(-rate(left) * left);
      }
    }
    return total;
  };
  return worth(100, 0) - worth(grown(100, horizon, firstPercentile), horizon);
}
