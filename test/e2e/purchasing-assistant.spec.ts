import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { approveNext } from '../support/approve-next.js';
import { demoErp, ERP_TOKEN } from '../support/demo-erp.js';
import { startModelServer } from '../support/model-server.js';
import { pythonWithClient } from '../support/python-client.js';
import { secretOf, Stack } from '../support/stack.js';

const EXAMPLE = join(PACKAGE_ROOT, 'examples/purchasing-assistant');
const ANA = 'ana@example.com';

const RESTOCK = `
warehouse = bx.ask("For which warehouse?", choices=["Shanghai", "Shenzhen", "Chengdu"])
budget = bx.app.budget_left(warehouse=warehouse)
bx.erp.create_order(
    material_code="MAT-0042", supplier_id=1, quantity=100, amount=budget,
    margin_rate=0.1, due_date="2099-01-01",
)
`;
const REVIEW = 'sum(row["on_hand"] < row["reorder_point"] for row in bx.erp.query_inventory())';

it('buys for a person and schedules their review, with a scripted stand-in for the model', async () => {
  const [erp, model, python] = await Promise.all([
    demoErp(),
    startModelServer(),
    pythonWithClient(),
  ]);
  const keys = { BX_API_KEY: secretOf('app'), PERSON_TOKEN: secretOf('ana') };
  const stack = await Stack.start(parse(readFileSync(join(EXAMPLE, 'bx.yaml'), 'utf8')), {
    env: {
      ...keys,
      APPROVER_KEY: secretOf('bo'),
      ERP_URL: erp.url,
      ERP_TOKEN,
      BX_MODEL_URL: model.url,
      BX_MODEL: 'stand-in',
    },
  });
  const program = join(EXAMPLE, 'assistant.py');
  const assistant = (goal: string, typed?: string) =>
    python([program, goal], { ...keys, BX_URL: stack.url }, typed);
  const app = stack.as('app');

  model.script({ calls: [RESTOCK] }, { text: 'Ordered.' }, { text: 'Hello.' });
  const [{ stdout }, approval] = await Promise.all([
    assistant('Restock MAT-0042', 'Leeds\nShenzhen\n'),
    approveNext(stack.as('bo')),
  ]);
  expect(stdout).toContain('For which warehouse? Shanghai / Shenzhen / Chengdu');
  expect(stdout).toContain(`must decide request ${approval.id}.\nOrdered.\n`);
  expect(await erp.ledger()).toMatchObject([{ operation: 'create_order' }]);
  expect(JSON.stringify(approval.changes)).toContain('"amount":2500.5');
  expect(await app.runs()).toMatchObject([{ subject: 'purchasing-app', onBehalfOf: ANA }]);

  await assistant('Hello');
  const schedules = await app.schedules();
  expect(schedules).toMatchObject([{ onBehalfOf: ANA, status: 'active' }]);
  const due = new Date(schedules[0]!.nextRunAt!);
  expect([due.getUTCDay(), due.getUTCHours()]).toEqual([1, 0]);

  model.script({ calls: [REVIEW] }, { text: 'Some are low.' });
  expect(await app.runSchedule(schedules[0]!.id)).toMatchObject({
    onBehalfOf: ANA,
    status: 'succeeded',
    cells: [{ status: 'succeeded' }],
  });
  expect(readFileSync(program, 'utf8').split('\n').length).toBeLessThan(100);
});
