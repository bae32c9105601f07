import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { demoErp } from '../support/demo-erp.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';

const DATA = join(resolve(PACKAGE_ROOT, process.env.BX_DATASETS ?? '../shared'), 'data');
const QUESTIONS = join(DATA, 'adventureworks-questions.json');

const scriptFor = (id: string) =>
  readFileSync(join(PACKAGE_ROOT, `test/adventureworks/${id}.py`), 'utf8');

if (existsSync(QUESTIONS)) {
  describe('AdventureWorks, served by the demo ERP', defineTests);
} else {
  process.stderr.write(`Skipping AdventureWorks: there is no ${QUESTIONS}. Set BX_DATASETS.\n`);
  it.skip('AdventureWorks: BX_DATASETS does not hold the data set', () => undefined);
}

function defineTests() {
  const questions: { id: string; answer: object }[] = JSON.parse(readFileSync(QUESTIONS, 'utf8'));
  let stack: Stack;
  let model: Awaited<ReturnType<typeof startModelServer>>;

  beforeAll(async () => {
    model = await startModelServer();
    stack = await Stack.start(
      {
        models: { default: { baseUrl: model.url, model: 'stand-in' } },
        tenants: {
          acme: {
            keys: keysFor({ hr: ['payroll'], ana: ['analyst'] }),
            connectors: { erp: (await demoErp(join(DATA, 'adventureworks'))).connector },
            roles: {
              payroll: { read: ['erp.*'] },
              analyst: { read: ['erp.*'], mask: { Rate: 'redact' } },
            },
            agents: { analyst: { limits: { maxResultChars: 100_000 } } },
          },
        },
      },
      { env: { BX_LOG_LEVEL: 'debug' } },
    );
  });

  // This comes first, while nobody has yet fetched the rates unmasked.
  it('shows no masked pay rate in any output, model request, log or stored record', async () => {
    model.script(
      { calls: [scriptFor('q10')] },
      { calls: ['for row in bx.erp.list_employee_pay_history(): print(row)'] },
      { calls: ['bx.erp.list_employee_pay_history(Rate_gte=100)'] },
      { text: 'That is not permitted.' },
    );
    const run = await stack.as('ana').run({ agent: 'analyst', goal: 'What is the mean pay rate?' });
    expect(run.cells.map(({ error }) => error?.code)).toEqual([
      'runtime_error',
      undefined,
      'denied',
    ]);
    expect(run.cells[1]!.stdout.match(/'Rate': '\*\*\*'/g)).toHaveLength(316);

    const everywhere = async () =>
      [
        JSON.stringify([run, model.requests]),
        stack.process.stdout,
        stack.process.stderr,
        await stack.everythingStored(),
      ].join('\n');
    expect(ratesIn(await everywhere())).toEqual([]);

    // The same search does find them once someone who may has fetched them.
    await (await stack.session('hr', 'analyst')).exec('len(bx.erp.list_employee_pay_history())');
    expect(ratesIn(await everywhere()).length).toBeGreaterThan(50);
  });

  it.each(questions)('gives the exact answer to $id', async ({ id, answer }) => {
    const cell = await (await stack.session('hr', 'analyst')).exec(scriptFor(id));
    expect(cell.error).toBeUndefined();
    expect(cell.value).toEqual(answer);
  });
}

/** Rates as the ERP writes them, or as Python would print them. Times such as 10:09:12.45 are not. */
function ratesIn(text: string) {
  const rows = readFileSync(join(DATA, 'adventureworks/EmployeePayHistory.csv'), 'utf8')
    .trim()
    .split('\n')
    .slice(1);
  const rates = new Set(rows.map((row) => Number(row.split(',')[2])));
  return [...new Set(text.match(/(?<![\w.]|\d:)\d+\.\d+(?![\w.])/g))].filter((number) =>
    rates.has(Number(number)),
  );
}
