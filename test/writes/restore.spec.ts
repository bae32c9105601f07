import { execFileSync } from 'node:child_process';
import { expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { ledgerSystem } from '../support/ledger-system.js';
import { scratchDir } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

it('holds the writes of work that a restored database brings back, and no others', async () => {
  const erp = await ledgerSystem();
  const acme = {
    keys: keysFor({ ana: ['clerk'], bo: ['admin'] }),
    connectors: { erp: erp.connector },
    roles: { clerk: { write: ['erp.update_order'], writeUnattended: ['erp.pay_all'] } },
    agents: { buyer: {} },
  };
  const start = (dataDir?: string) => Stack.start({ tenants: { acme } }, { dataDir });
  const backup = scratchDir();

  let stack = await start();
  const waiting = await (
    await stack.session('ana', 'buyer')
  ).exec('bx.erp.update_order(id=1, amount=7)\nbx.erp.pay_all(amount=8)');
  await stack.process.stop();
  execFileSync('cp', ['--archive', `${stack.dataDir}/.`, backup]);

  // After the backup, and a restart that is no restore, both writes go out.
  stack = await start(stack.dataDir);
  await stack.as('bo').decide(waiting.approvalId!, { approve: true });
  expect((await moveOn(stack.as('ana'), waiting)).status).toBe('succeeded');
  await stack.process.stop();

  stack = await start(backup);
  await stack.as('bo').decide(waiting.approvalId!, { approve: true });
  let cell = await moveOn(stack.as('ana'), waiting);
  for (const operation of ['erp.update_order', 'erp.pay_all']) {
    expect(await stack.as('bo').getApproval(cell.approvalId!)).toMatchObject({
      operation,
      kind: 'in_doubt',
      requirements: [{ reason: expect.stringContaining('The database was restored') }],
    });
    await stack.as('bo').settle(cell.approvalId!, { outcome: 'happened' });
    cell = await moveOn(stack.as('ana'), cell);
  }
  expect([cell.status, erp.ledger.length]).toEqual(['succeeded', 2]);

  const fresh = await stack.as('ana').execute(waiting.sessionId, 'bx.erp.pay_all(amount=9)');
  expect([fresh.status, erp.ledger.length]).toEqual(['succeeded', 3]);

  // A failover gives the database another origin while bx runs, and nothing is being written.
  await stack.sql(`UPDATE installation SET origin = 'the old primary', restored_at = NULL`);
  await eventually(async () => (await stack.sql('SELECT * FROM installation'))[0].restored_at);
  const later = await stack.as('ana').execute(waiting.sessionId, 'bx.erp.pay_all(amount=10)');
  expect([later.status, erp.ledger.length]).toEqual(['succeeded', 4]);
}, 240_000);
