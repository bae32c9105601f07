import { BxClient } from '@bx/client';
import type { Cell } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { startModelServer } from '../support/model-server.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { moveOn, runEnd } from '../support/waits.js';

let stack: Stack;
let erp: Awaited<ReturnType<typeof demoErp>>;
let model: Awaited<ReturnType<typeof startModelServer>>;

const PEOPLE = {
  ana: ['analyst', 'approver'],
  cy: ['analyst'],
  dee: ['analyst'],
  bo: ['approver'],
  al: ['admin'],
  fin: ['cfo'],
  fay: ['cfo'],
};
const order = (amount: number) =>
  `bx.erp.create_order(material_code=material, supplier_id=1, quantity=1, amount=${amount}, margin_rate=0.1, due_date="2030-01-01")`;

const start = async (code: string, subject = 'ana', agent = 'buyer') =>
  (await stack.session(subject, agent)).exec(
    `material = bx.erp.get_order(id=1)["material_code"]\n${code}`,
  );
const writesTo = async (id: number) =>
  (await erp.ledger()).filter(
    (entry: { arguments: { id?: number } }) => Number(entry.arguments.id) === id,
  );

async function decide(cell: Cell, approve = true, comment?: string) {
  await stack.as('bo').decide(cell.approvalId!, { approve, comment });
  return moveOn(stack.as('al'), cell);
}

function configWith(approvals: object) {
  return {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor(PEOPLE),
        connectors: { erp: erp.connector },
        roles: {
          analyst: {
            read: ['erp.*'],
            write: ['erp.update_order'],
            writeUnattended: ['erp.create_order', 'erp.add_note'],
          },
          cfo: {},
        },
        agents: {
          buyer: {},
          hurried: { limits: { timeoutMs: 2000, runTimeMs: 4000 } },
          bare: { scanner: false },
        },
        approvals: {
          rules: [
            {
              name: 'Large order',
              operations: ['erp.create_order'],
              when: 'has(args.amount) && args.amount > 50000',
              role: 'cfo',
              people: 2,
            },
            {
              name: 'Daily total',
              operations: ['erp.create_order'],
              when: 'user.subject == "dee" && total > 1000',
              total: { of: 'args.amount * 1', per: 'day' },
            },
            {
              name: 'Odd note',
              operations: ['erp.add_note'],
              when: 'args.id == 999 && args.missing > 1',
            },
          ],
          ...approvals,
        },
      },
      globex: { keys: keysFor({ gus: ['admin'] }) },
    },
  };
}

beforeAll(async () => {
  [erp, model] = [await demoErp(), await startModelServer()];
});

describe.each([
  ['while its sandbox is held', 60_000, 100],
  ['by replay, holding no sandbox', 0, 200],
])('a script that waits for approval goes on %s', (_how, holdMs, base) => {
  beforeAll(async () => {
    stack = await Stack.start(configWith({ holdMs }));
  });

  it('from the very line, with the same variables, and sends the write once', async () => {
    const code = `import random, time
quantity = random.randint(1, 10**6) + int(time.time() * 1000) % 1000
print("before"); bx.erp.add_note(id=${base}, text="early")
done = bx.erp.update_order(id=${base + 1}, quantity=quantity)
print("after"); done["quantity"] == quantity`;
    const waiting = await start(code);
    expect(waiting.status).toBe('waiting_approval');
    const [approval] = await stack.as('bo').approvals({ status: 'pending' });
    expect(approval).toMatchObject({
      id: waiting.approvalId,
      subject: 'ana',
      operation: 'erp.update_order',
      arguments: { id: base + 1 },
      code: waiting.code,
    });
    expect(await writesTo(base + 1)).toEqual([]);
    if (holdMs === 0)
      await eventually(
        async () => (await stack.sql(`SELECT FROM cells WHERE status = 'parked'`)).length,
      );

    expect(await decide(waiting)).toMatchObject({ value: true, stdout: 'before\nafter\n' });
    expect(await writesTo(base)).toHaveLength(1);
    expect(await writesTo(base + 1)).toMatchObject([
      { arguments: { quantity: approval!.arguments!.quantity } },
    ]);
  });

  it('or gets the rejection, however it catches exceptions', async () => {
    const waiting = await start(`
try: bx.erp.update_order(id=${base + 2}, quantity=1)
except BaseException as e: caught = [e.code, str(e)]
caught`);
    expect((await decide(waiting, false, 'Too few')).value).toEqual([
      'rejected',
      'bo rejected this: Too few',
    ]);
    expect(await writesTo(base + 2)).toEqual([]);
  });

  it('within a 2 s limit, though its two writes wait 3 s', async () => {
    const cell = await start(
      `[bx.erp.update_order(id=${base + 3}, quantity=n)["quantity"] for n in (1, 2)]`,
      'ana',
      'hurried',
    );
    await new Promise((resolve) => setTimeout(resolve, 3000));
    expect((await decide(cell)).value).toEqual([1, 2]);
  });

  it('in a run, whose time budget leaves the wait out', async () => {
    model.script(
      { calls: [`bx.erp.update_order(id=${base + 4}, quantity=5)`] },
      { text: 'Updated.' },
    );
    const run = await stack.as('ana').run({ agent: 'hurried', goal: 'Order five' });
    expect(run).toMatchObject({
      status: 'waiting_approval',
      cells: [{ status: 'waiting_approval' }],
    });
    await new Promise((resolve) => setTimeout(resolve, 4000));

    expect(await stack.as('bo').decide(run.cells[0]!.approvalId!, { approve: true })).toMatchObject(
      { goal: 'Order five' },
    );
    expect(await runEnd(stack.as('bo'), run.id)).toMatchObject({ answer: 'Updated.', steps: 2 });
    const types = (await Array.fromAsync(stack.as('ana').events(run.id))).map(({ type }) => type);
    expect(types.filter((type) => type.startsWith('cell'))).toEqual([
      'cell.started',
      'cell.waiting',
      'cell.finished',
    ]);
  });

  it('unless it is cancelled, which voids the request and lets later cells run', async () => {
    const waiting = await start(`bx.erp.update_order(id=${base + 5}, quantity=1)`);
    const next = await stack.as('ana').execute(waiting.sessionId, '42');
    expect(next.status).toBe('queued');

    const cancelled = (await stack.http('ana', `POST /v1/cells/${waiting.id}/cancel`)).json;
    expect(cancelled).toMatchObject({ status: 'cancelled', changes: [{ status: 'not_sent' }] });
    await expect(decide(waiting)).rejects.toThrow('This request is already void.');
    expect((await moveOn(stack.as('ana'), next)).value).toBe(42);
  });

  it('unless its key was revoked meanwhile', async () => {
    const { id, secret } = await stack.as('al').createKey({ subject: 'temp', roles: ['analyst'] });
    const temp = new BxClient(stack.url, secret!);
    const waiting = await temp.execute(
      (await temp.createSession('buyer')).id,
      `bx.erp.update_order(id=${base + 6}, quantity=1)`,
    );
    await stack.as('al').revokeKey(id);
    // The approval may come before the sweep that cancels the cell, or after it.
    await stack.http('al', `POST /v1/approvals/${waiting.approvalId}/decision`, { approve: true });
    expect((await moveOn(stack.as('al'), waiting)).error?.code).toMatch(/^(denied|cancelled)$/);
    expect(await writesTo(base + 6)).toEqual([]);
  });
});

describe('an approval', () => {
  it('survives kill -9 of everything', async () => {
    const waiting = await start('bx.erp.update_order(id=300, quantity=7)["quantity"]');
    await eventually(
      async () =>
        (
          await stack.sql('SELECT FROM sessions WHERE id = $1 AND worker_id IS NULL', [
            waiting.sessionId,
          ])
        ).length,
    );
    await stack.process.stop('SIGKILL');
    stack = await Stack.start(configWith({ holdMs: 0 }), { dataDir: stack.dataDir });
    expect((await decide(waiting)).value).toBe(7);
    expect(await writesTo(300)).toHaveLength(1);
  });

  it('is bound to its arguments: a replay that changes them sends nothing', async () => {
    const waiting = await start(
      'bx.erp.update_order(id=301, quantity=int.from_bytes(open("/dev/urandom", "rb").read(3)) % 10**6 + 1)',
      'ana',
      'bare',
    );
    await eventually(
      async () =>
        (await stack.sql(`SELECT FROM cells WHERE id = $1 AND status = 'parked'`, [waiting.id]))
          .length,
    );
    expect((await decide(waiting)).error?.code).toBe('replay_diverged');
    expect(await writesTo(301)).toEqual([]);
  });

  it('resumes a cell that uses what no snapshot can hold, and polars groups', async () => {
    const session = await stack.session('ana', 'buyer');
    const { id } = await session.exec('import polars as pl; ids = (n for n in range(310, 350))');
    await eventually(
      async () => (await stack.sql('SELECT FROM snapshots WHERE cell_id = $1', [id])).length,
    );
    const waiting = await session.exec(
      'groups = pl.DataFrame({"id": list(ids)}).group_by("id").len().unique()\nbx.erp.update_order(id=groups["id"][0], quantity=1)["order_id"]',
    );
    await eventually(
      async () =>
        (await stack.sql(`SELECT FROM cells WHERE id = $1 AND status = 'parked'`, [waiting.id]))
          .length,
    );
    expect(await decide(waiting)).toMatchObject({ value: 310, notices: [] });
  });

  it('comes from nobody but another person with the role, who may then read the session', async () => {
    const waiting = await start('bx.erp.update_order(id=302, quantity=1)');
    const statusFor = async (subject: string, route: string, body?: object) =>
      (await stack.http(subject, route, body)).status;
    const route = `POST /v1/approvals/${waiting.approvalId}/decision`;
    for (const [subject, status] of [
      ['ana', 403],
      ['cy', 404],
      ['fin', 404],
      ['gus', 404],
    ] as const) {
      expect([subject, await statusFor(subject, route, { approve: true })]).toEqual([
        subject,
        status,
      ]);
    }
    expect([
      await statusFor('bo', `GET /v1/cells/${waiting.id}`),
      await statusFor('cy', `GET /v1/cells/${waiting.id}`),
    ]).toEqual([200, 404]);
    await decide(waiting, false);
  });

  it('has one outcome when two decide at once', async () => {
    const waiting = await start('bx.erp.update_order(id=303, quantity=1)');
    const route = `POST /v1/approvals/${waiting.approvalId}/decision`;
    const [yes, no] = await Promise.all([
      stack.http('bo', route, { approve: true }),
      stack.http('al', route, { approve: false }),
    ]);
    expect([yes.status, no.status].sort()).toEqual([200, 409]);
    await moveOn(stack.as('ana'), waiting);
    expect(await writesTo(303)).toHaveLength(yes.status === 200 ? 1 : 0);
    expect(
      await stack.as('al').audit({ cellId: waiting.id, kind: 'approval.decided' }),
    ).toHaveLength(1);
  });

  it('can be listed and given from the command line', async () => {
    const waiting = await start('bx.erp.update_order(id=304, quantity=9)');
    const env = { BX_URL: stack.url, BX_API_KEY: secretOf('bo') };
    expect((await runBx(['approvals'], { env })).stdout).toContain(
      'erp.update_order {"id":304,"quantity":9}',
    );
    expect((await runBx(['approvals', 'approve', waiting.approvalId!], { env })).stdout).toBe(
      'Recorded: approved.\n',
    );
    expect((await moveOn(stack.as('ana'), waiting)).status).toBe('succeeded');
  });
});

describe('a rule', () => {
  it('can depend on arguments, and ask for two people with a role', async () => {
    expect((await start(order(50_000))).status).toBe('succeeded');
    const waiting = await start(order(50_001));
    const approve = (subject: string) =>
      stack.as(subject).decide(waiting.approvalId!, { approve: true });

    await expect(approve('al')).rejects.toThrow('This needs the cfo role.');
    expect((await approve('fin')).status).toBe('pending');
    await expect(approve('fin')).rejects.toThrow('it needs another person');
    expect((await approve('fay')).status).toBe('approved');
    expect((await moveOn(stack.as('ana'), waiting)).status).toBe('succeeded');
  });

  it('sees the same arguments when they are passed as a whole body', async () => {
    const code = order(50_001).replace('create_order(', 'create_order(body=dict(') + ')';
    expect((await start(code)).status).toBe('waiting_approval');
  });

  it('keeps a running total that ten small orders at once cannot slip under', async () => {
    const cells = await Promise.all(Array.from({ length: 10 }, () => start(order(300), 'dee')));
    const waiting = cells.filter(({ status }) => status === 'waiting_approval');
    expect([cells.length - waiting.length, waiting.length]).toEqual([3, 7]);

    for (const cell of waiting) await decide(cell, false);
    expect((await start(order(100), 'dee')).status).toBe('succeeded');
    expect((await start(order(1), 'dee')).status).toBe('waiting_approval');
  });

  it('that cannot be evaluated asks for approval', async () => {
    const { approvalId } = await start('bx.erp.add_note(id=999, text="x")');
    const { json } = await stack.http('bo', `GET /v1/approvals/${approvalId}`);
    expect(json.requirements).toMatchObject([{ reason: 'Odd note (it could not be evaluated)' }]);
  });

  it('that is not CEL stops the start', async () => {
    const rules = [{ name: 'Typo', operations: ['erp.*'], when: 'arg.amount > 1' }];
    await expect(Stack.start(configWith({ rules }))).rejects.toThrow(
      /"Typo" is not valid CEL: Unknown variable: arg/,
    );
  });
});

it('a request expires', async () => {
  stack = await Stack.start(configWith({ expireMs: 500, holdMs: 0 }));
  const waiting = await start('bx.erp.update_order(id=305, quantity=1)');
  expect((await moveOn(stack.as('ana'), waiting)).error?.code).toBe('expired');
  await expect(decide(waiting)).rejects.toThrow('This request is already expired.');
  expect(await writesTo(305)).toEqual([]);
});
