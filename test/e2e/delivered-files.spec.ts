import type { Cell } from '@bx/contract';
import { beforeAll, expect, it } from '@jest/globals';
import { type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

let stack: Stack;
let erp: LedgerSystem;
let config: object;

const namesOf = ({ artifacts }: Cell) => artifacts.map(({ name }) => name);
const download = (subject: string, { artifacts }: Cell) =>
  stack.http(subject, `GET /v1/artifacts/${artifacts[0]!.id}`);

beforeAll(async () => {
  erp = await ledgerSystem();
  const acme = {
    keys: keysFor({ ana: ['clerk'], al: ['approver'], val: ['auditor', 'no_amounts'] }),
    connectors: { erp: erp.connector },
    roles: { clerk: { read: ['*'], write: ['*'] }, no_amounts: { mask: { amount: 'redact' } } },
    agents: { buyer: {} },
  };
  config = { tenants: { acme } };
  stack = await Stack.start(config);
});

it('a written file is withheld from a reviewer who may not see its values', async () => {
  const { exec } = await stack.session('ana', 'buyer');
  const cell = await exec('bx.erp.get_orders.frame().to_csv("/mnt/data/orders.csv")');
  expect((await download('ana', cell)).text).toContain('amount');
  expect((await download('val', cell)).json.code).toBe('withheld');
  expect((await stack.as('val').getCell(cell.id)).artifacts).toEqual([]);
});

it('each file comes once, through a rehearsal, a crash and a replay', async () => {
  const { id, exec } = await stack.session('ana', 'buyer');
  const first = await exec('open("first.txt", "w").write("kept")');
  const code = `for n in (1, 2):
    bx.erp.update_order(id=n, note="checked")
    print(n, file=open("log.txt", "a"))`;
  const submitted = await stack.as('ana').execute(id, code, { wait: false } as object);
  const waiting = await moveOn(stack.as('ana'), submitted);
  // Only a rehearsal can have seen the second write.
  expect((await stack.as('al').getApproval(waiting.approvalId!)).changeCount).toBe(2);
  expect(namesOf(waiting)).toEqual([]);

  await stack.process.stop('SIGKILL');
  stack = await Stack.start(config, { dataDir: stack.dataDir });
  await stack.sql('DELETE FROM workers WHERE lease_until < (SELECT max(lease_until) FROM workers)');
  await stack.as('al').decide(waiting.approvalId!, { approve: true });
  const done = await moveOn(stack.as('ana'), waiting);

  expect([namesOf(done), (await download('ana', done)).text]).toEqual([['log.txt'], '1\n2\n']);
  expect((await download('ana', first)).text).toBe('kept');
  const later = await stack.as('ana').execute(id, 'open("first.txt").read()');
  expect([later.value, namesOf(later)]).toEqual(['kept', []]);
  const stored = 'SELECT FROM artifacts JOIN cells ON cells.id = cell_id WHERE session_id = $1';
  expect(await stack.sql(stored, [id])).toHaveLength(2);
});
