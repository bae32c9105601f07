import { beforeAll, describe, expect, it } from '@jest/globals';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { keysFor, Stack } from '../support/stack.js';

const WORK = `
import math, random, uuid, datetime, scipy.stats
from bx.erp import get_orders
orders = get_orders.frame(status="pending")
area = lambda r: math.pi * r * r
class Box:
    def size(self): return factor
factor, box = 2, Box()
g = (i for i in range(3))
open("notes.txt", "w").write("kept")
stamp = [random.random(), str(uuid.uuid4()), datetime.datetime.now().isoformat()]
bx.erp.add_note(id=1, text="once")
[len(orders), stamp]`;
const CHECK =
  'factor = 3\n[[len(orders), stamp], round(area(1), 2), box.size(), open("notes.txt").read(), scipy.stats.norm.cdf(0)]';

let stack: Stack;
let erp: Awaited<ReturnType<typeof demoErp>>;
let config: object;

const exec = (id: string, code: string) => stack.as('ana').execute(id, code);
const snapshotOf = (cellId: string) =>
  eventually(
    async () => (await stack.sql('SELECT FROM snapshots WHERE cell_id = $1', [cellId])).length,
  );

async function restart(signal: NodeJS.Signals) {
  await stack.process.stop(signal);
  // A killed worker's lease is not waited for.
  stack = await Stack.start(config, { dataDir: stack.dataDir });
  await stack.sql('DELETE FROM workers WHERE lease_until < (SELECT max(lease_until) FROM workers)');
}

beforeAll(async () => {
  erp = await demoErp();
  config = {
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst', 'auditor'], cy: ['analyst'] }),
        connectors: { erp: erp.connector },
        roles: { analyst: { read: ['erp.*'], writeUnattended: ['erp.add_note'] } },
        agents: {
          buyer: {},
          hurried: { limits: { timeoutMs: 1500 } },
          unsaved: { scanner: false, limits: { maxSnapshotMb: 0 } },
        },
      },
    },
  };
  stack = await Stack.start(config);
});

describe('a session survives', () => {
  it('a restart of everything, and says why a generator did not', async () => {
    const { id } = await stack.session('ana', 'buyer');
    const { value } = await exec(id, WORK);
    await restart('SIGTERM');

    const cell = await exec(id, CHECK);
    expect(cell).toMatchObject({
      value: [value, 3.14, 3, 'kept', 0.5],
      notices: [expect.stringMatching(/: g \(.*generator/)],
    });
    expect((await exec(id, 'next(g)')).error?.message).toMatch(/^NameError: .*generator/);
    expect((await exec(id, 'len(get_orders.first(3))')).value).toBe(3);
  });

  it('kill -9 with no snapshot, by a replay that touches no business system', async () => {
    const { id } = await stack.session('ana', 'unsaved');
    const { value } = await exec(id, WORK);
    await exec(id, 'half = 1\n1 / 0');
    const [ledger, calls] = [
      await erp.ledger(),
      await stack.as('ana').audit({ sessionId: id, kind: 'call' }),
    ];
    await restart('SIGKILL');

    expect((await exec(id, CHECK)).value).toEqual([value, 3.14, 3, 'kept', 0.5]);
    expect((await exec(id, '[half, next(g)]')).value).toEqual([1, 0]);
    expect(await erp.ledger()).toEqual(ledger);
    expect(await stack.as('ana').audit({ sessionId: id, kind: 'call' })).toEqual(calls);
  });

  it('an upgrade that cannot read its snapshot, or damage to it', async () => {
    for (const change of [
      `UPDATE snapshots SET engine = 'older'`,
      `UPDATE snapshot_chunks SET sealed_bytes = sealed_bytes || '\\x00'`,
    ]) {
      const { id } = await stack.session('ana', 'buyer');
      await snapshotOf((await exec(id, 'x = 42')).id);
      await stack.sql(`${change} WHERE session_id = $1`, [id]);
      expect((await exec((await stack.as('ana').forkSession(id)).id, 'x')).value).toBe(42);
    }
  });
});

describe('a killed cell leaves the session as the previous cell left it', () => {
  it.each([
    ['timeout', 'while True: pass', 'hurried'],
    ['out_of_memory', 'hoard = []\nwhile True: hoard.append(b"x" * 5_000_000)', 'buyer'],
  ])('after %s', async (code, killer, agent) => {
    const { id } = await stack.session('ana', agent);
    await exec(id, 'rows = [1]');
    const { error } = await exec(id, `rows.append(2)\n${killer}`);
    expect(error).toMatchObject({
      code,
      message: expect.stringContaining('as the previous cell left it'),
    });
    expect((await exec(id, 'rows')).value).toEqual([1]);
  });

  it('after a cancel, and its write still shows on it', async () => {
    const { id } = await stack.session('ana', 'buyer');
    await exec(id, 'rows = [1]');
    const code = 'rows.append(2); bx.erp.add_note(id=3, text="sent")\nwhile True: pass';
    const cell = (await stack.http('ana', `POST /v1/sessions/${id}/cells?wait=false`, { code }))
      .json;
    await eventually(
      async () => (await stack.as('ana').getCell(cell.id)).changes[0]?.status === 'applied',
    );

    expect((await stack.http('ana', `POST /v1/cells/${cell.id}/cancel`)).json).toMatchObject({
      status: 'cancelled',
      changes: [{ status: 'applied' }],
    });
    expect((await exec(id, '[rows, len(bx.erp.get_notes(id=3))]')).value).toEqual([[1], 1]);
  });
});

describe('what cannot be restored', () => {
  it('is named when a replay gives another output, and the session goes on', async () => {
    const { id } = await stack.session('ana', 'unsaved');
    await exec(id, 'x = 1');
    await exec(id, 'open("/dev/urandom", "rb").read(16).hex()');
    await exec(id, 'import os; os._exit(1)');

    expect((await exec(id, 'print("never")')).error).toEqual({
      code: 'replay_diverged',
      message: expect.stringMatching(/cell 2 did not .* cells: 1, 2\.$/),
    });
    expect((await exec(id, '"x" in dir()')).value).toBe(false);
  });

  it('includes no session that is merely too large, which gets a notice', async () => {
    const { id } = await stack.session('ana', 'unsaved');
    await exec(id, 'x = 1');
    const notice = await eventually(async () => {
      await new Promise((resolve) => setTimeout(resolve, 1500));
      return (await exec(id, 'x')).notices[0];
    });
    expect(notice).toContain('over the limit of 0 MB');
  });
});

describe('a fork', () => {
  it('starts after any earlier cell, affects no other, and repeats no write', async () => {
    const { id } = await stack.session('ana', 'buyer');
    const first = await exec(id, 'rows = [1]; bx.erp.add_note(id=4, text="once")');
    await snapshotOf((await exec(id, 'rows.append(2)')).id);
    const [early, late] = [
      await stack.as('ana').forkSession(id, first.id),
      await stack.as('ana').forkSession(id),
    ];

    await exec(early.id, 'rows.append("early")');
    await exec(late.id, 'rows.append("late")');
    const valueIn = async (session: string) => (await exec(session, 'rows')).value;
    expect(await Promise.all([id, early.id, late.id].map(valueIn))).toEqual([
      [1, 2],
      [1, 'early'],
      [1, 2, 'late'],
    ]);
    expect((await exec(id, 'len(bx.erp.get_notes(id=4))')).value).toBe(1);
  });

  it('outlives its origin, and is for its owner alone', async () => {
    const [{ id }, other] = [
      await stack.session('ana', 'buyer'),
      await stack.session('ana', 'buyer'),
    ];
    await snapshotOf((await exec(id, 'x = 42')).id);
    expect((await stack.http('cy', `POST /v1/sessions/${id}/fork`)).status).toBe(404);
    await expect(stack.as('ana').forkSession(id, (await other.exec('1')).id)).rejects.toMatchObject(
      { code: 'not_found' },
    );

    const fork = (await stack.http('ana', `POST /v1/sessions/${id}/fork`)).json;
    await stack.as('ana').endSession(id);
    expect((await exec(fork.id, 'x')).value).toBe(42);
  });
});

it('stores snapshots and the journal sealed', async () => {
  const { id } = await stack.session('ana', 'buyer');
  await snapshotOf((await exec(id, 'name = bx.erp.get_supplier(id=1)["name"]')).id);
  const { value } = await exec(id, 'name');
  const blobs = await stack.sql(
    'SELECT sealed_bytes AS blob FROM snapshot_chunks UNION ALL SELECT sealed_outcome FROM calls WHERE sealed_outcome IS NOT NULL',
  );
  expect(blobs.length).toBeGreaterThan(2);
  expect(blobs.filter(({ blob }) => blob.includes(value))).toEqual([]);
});
