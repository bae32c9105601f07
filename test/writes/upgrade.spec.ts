import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { PACKAGE_ROOT } from '@bx/config';
import { hasEnded } from '@bx/contract';
import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { type LedgerSystem, ledgerSystem } from '../support/ledger-system.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

/**
 * A dump, without snapshots, of a database that commit bf0ae68 wrote under the config below. There a
 * `.map` was separate calls. Each cell is in a session of its own, and its first line names it.
 */
const DUMP = join(PACKAGE_ROOT, 'test/fixtures/waiting-writes.sql.gz');

let stack: Stack;
let erp: LedgerSystem;
let cells: { id: string; code: string }[];

const cellNamed = (name: string) =>
  stack.as('ana').getCell(cells.find(({ code }) => /\w.*/.exec(code)![0] === name)!.id);

/** Approves all that the cell asks for, and returns its end with the arguments that were shown. */
async function approveAll(name: string) {
  const approved: object[] = [];
  let cell = await cellNamed(name);
  while (!hasEnded(cell.status)) {
    const { changes } = await stack.as('bo').decide(cell.approvalId!, { approve: true });
    approved.push(...changes.map((change) => change.arguments));
    cell = await moveOn(stack.as('ana'), cell);
  }
  return { cell, approved };
}

beforeAll(async () => {
  const server = await startPostgres(scratchDir(), scratchDir());
  atEnd(() => server.close());
  const db = new pg.Client(server.url);
  await db.connect();
  await db.query(`CREATE ROLE bx_app NOLOGIN; ${gunzipSync(readFileSync(DUMP))}`);
  await db.query('UPDATE public.approvals SET expires_at = NULL');
  cells = (await db.query('SELECT id, code FROM public.cells')).rows;
  await db.end();

  erp = await ledgerSystem();
  const acme = {
    keys: keysFor({ ana: ['clerk'], bo: ['admin'] }),
    connectors: { erp: erp.connector },
    roles: {
      clerk: {
        read: ['*'],
        write: ['erp.pay', 'erp.update_order'],
        writeUnattended: ['erp.pay_all'],
      },
    },
    agents: { buyer: { languages: ['python', 'javascript'] } },
  };
  const env = { DATABASE_URL: server.url, BX_SECRET_KEY: 'x'.repeat(32) };
  stack = await Stack.start({ tenants: { acme } }, { env });
});

beforeEach(() => erp.reset());

describe('a request that was waiting before writes had one path', () => {
  it.each([
    ['single', 101],
    ['map', 10],
    ['twins', 2],
    ['javascript', 3],
    ['change set', 3],
  ])('resumes, and sends exactly what was approved (%s)', async (name, value) => {
    const { cell, approved } = await approveAll(name);
    expect([cell.error, cell.value]).toEqual([undefined, value]);
    const sorted = (all: object[]) => all.map((one) => JSON.stringify(one)).sort();
    expect(sorted(erp.ledger.map(({ id, body }) => ({ id, ...body })))).toEqual(sorted(approved));
  });

  it.each([
    ['edited', 2],
    ['edited change set', 5],
  ])('is stale if its record has changed (%s)', async (name, id) => {
    erp.edit(id, { status: 'cancelled' });
    expect([(await approveAll(name)).cell.error?.code, erp.ledger]).toEqual(['stale', []]);
  });
});

it('replays a session from then, and answers the repair of its failed cell', async () => {
  const { sessionId } = await cellNamed('failed');
  const repair = await stack
    .as('ana')
    .execute(sessionId, '[len(orders), bx.erp.pay_all(amount=7)]');
  expect([repair.value, erp.requests]).toEqual([[2, { number: 1 }], []]);
});

it('finds by business id a request from then, and what became of it since', async () => {
  const { id: cellId } = await cellNamed('edited change set');
  const found = await stack.as('bo').audit({ businessId: '5', cellId });
  expect(found.filter(({ operation }) => operation !== 'erp.get_order')).toMatchObject([
    { kind: 'approval.requested', subject: 'ana' },
    { kind: 'approval.decided', subject: 'bo' },
    { kind: 'call', operation: 'erp.update_order' },
    { kind: 'call', operation: 'changes' },
  ]);
});
