import { beforeAll, describe, expect, it } from '@jest/globals';
import { demoErp, ERP_TOKEN, JWT_SECRET } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { keysFor, Stack } from '../support/stack.js';

let stack: Stack;
let erp: Awaited<ReturnType<typeof demoErp>>;

const exec = async (code: string, subject = 'ana', agent = 'buyer') =>
  (await stack.session(subject, agent)).exec(code);
const callsOf = (cellId: string) => stack.as('bo').audit({ cellId, kind: 'call' });

beforeAll(async () => {
  erp = await demoErp();
  const tenant = {
    connectors: { erp: erp.connector },
    roles: {
      analyst: {
        read: ['erp.*'],
        write: ['erp.update_order'],
        writeUnattended: ['erp.add_note'],
        mask: { bank_account: 'token', phone: 'partial', rating: 'redact' },
      },
      clerk: { read: ['erp.get_order*'] },
      treasurer: { read: ['erp.*'] },
    },
    agents: {
      buyer: {},
      narrow: { allow: ['erp.get_order'] },
      frugal: { limits: { maxCalls: 3, maxRows: 2500 } },
      bare: { scanner: false },
    },
  };
  stack = await Stack.start({
    tenants: {
      acme: {
        ...tenant,
        keys: keysFor({ ana: ['analyst'], cy: ['clerk'], tess: ['treasurer'], bo: ['admin'] }),
      },
      globex: { ...tenant, keys: keysFor({ gus: ['analyst'] }) },
    },
  });
});

describe('a read', () => {
  it('returns every page, as one call whose rows are all in the audit log', async () => {
    const cell = await exec(
      'rows = bx.erp.get_orders()\n[len(rows), len({r["order_id"] for r in rows})]',
    );
    expect(cell.value).toEqual([20_000, 20_000]);

    const [call, ...others] = await callsOf(cell.id);
    expect(others).toEqual([]);
    expect(call).toMatchObject({
      subject: 'ana',
      operation: 'erp.get_orders',
      outcome: 'ok',
      sessionId: cell.sessionId,
      detail: { rows: 20_000 },
      payload: { arguments: {} },
    });
    const chunks = await stack.as('bo').audit({ callId: call!.callId, kind: 'call.chunk' });
    expect(chunks.map(({ detail }) => detail.rows)).toEqual(Array(20).fill(1000));

    // The chunk is stored as columns, and read as the rows that the code got.
    const { payload } = await stack.as('bo').getAuditRecord(chunks[0]!.seq);
    const { rows } = payload as { rows: { order_id: number }[] };
    expect([rows.length, rows[0]!.order_id]).toEqual([1000, 1]);
    expect(chunks[0]!.payload).toBeUndefined();
  });

  it('is audited and journalled in one commit', async () => {
    const { id } = await exec('bx.erp.get_order(id=7)');
    const commits = await stack.sql(
      `SELECT xmin::text FROM calls WHERE cell_id = $1
       UNION ALL SELECT xmin::text FROM audit_records WHERE cell_id = $1 AND kind = 'call'`,
      [id],
    );
    expect(commits).toEqual([commits[0], commits[0]]);
  });

  it("is still journalled if its cell's row is locked, which holds up no other cell", async () => {
    const session = await stack.session('ana', 'buyer');
    const reading = session.exec('sum(bx.erp.get_order(id=1)["order_id"] for _ in range(200))');
    const filter = { sessionId: session.id, kind: 'call' };
    const { cellId } = await eventually(async () => (await stack.as('bo').audit(filter))[0]);

    await stack.withConnection(async (client) => {
      await client.query('BEGIN');
      await client.query('SELECT FROM cells WHERE id = $1 FOR UPDATE', [cellId]);
      expect((await exec('bx.erp.get_order(id=7)["order_id"]')).value).toBe(7);
    });

    expect((await reading).value).toBe(200);
    expect(await stack.sql('SELECT FROM calls WHERE cell_id = $1', [cellId])).toHaveLength(200);
  });

  it('is the same through every spelling of the SDK', async () => {
    const cell = await exec(`
import numpy as np
from bx.erp import get_order
one = bx.erp.get_order(id=7)
[one == get_order(id=7) == bx.call("erp.get_order", {"id": 7}) == bx.client.erp.get_order(id=np.int64(7)) == bx.erp.get_order(id=7.0),
 [o["order_id"] for o in bx.erp.get_order.map([{"id": n} for n in range(20, 0, -1)])] == list(range(20, 0, -1)),
 bx.erp.get_orders.frame(status="pending", days=30).to_dict("records") == bx.erp.get_orders(status="pending", days=30),
 "material_code" in bx.erp.query_inventory.frame(material_code="none").columns]`);
    expect(cell.value).toEqual([true, true, true, true]);
  });

  it("reaches only the caller's own tenant", async () => {
    const code = 'bx.erp.get_order(id=1)';
    const [ours, theirs] = [await exec(code), await exec(code, 'gus')];
    expect([ours.status, theirs.status]).toEqual(['succeeded', 'succeeded']);
    expect(ours.value).not.toEqual(theirs.value);
  });

  it('can be found and described, but only by those who may use it', async () => {
    const cell = await exec(
      '[[o["name"] for o in bx.search("orders and suppliers")], bx.describe("erp.get_order")]',
      'cy',
    );
    const [found, description] = cell.value as [string[], string];
    expect(found.toSorted()).toEqual(['erp.get_order', 'erp.get_orders']);
    expect(description).toMatch(/^bx\.erp\.get_order\(id: int\) -> \{order_id: int/);
    expect((await exec('bx.describe("erp.get_suppliers")', 'cy')).error?.code).toBe('denied');
  });
});

describe('masks', () => {
  it('keep the real values out of the sandbox and the audit log', async () => {
    const response = await fetch(`${erp.url}/suppliers/1`, {
      headers: { authorization: `Bearer ${ERP_TOKEN}` },
    });
    const real = await response.json();
    const cell = await exec('[bx.erp.get_supplier(id=1), bx.erp.get_suppliers()[0]]');
    const [single, listed] = cell.value as object[];

    expect(single).toEqual({
      ...real,
      bank_account: expect.stringMatching(/^tok1[0-9a-f]{4}_[0-9a-f]{16}$/),
      phone: `***${real.phone.slice(-4)}`,
      rating: '***',
    });
    expect(listed).toEqual(single);
    expect((await callsOf(cell.id))[0]!.detail.masked).toEqual(['bank_account', 'phone', 'rating']);
    const stored = await stack.everythingStored();
    for (const secret of [real.bank_account, real.phone, JWT_SECRET])
      expect(stored).not.toContain(secret);

    expect((await exec('bx.erp.get_supplier(id=1)', 'tess')).value).toEqual(real);
  });
});

describe('a refusal', () => {
  it.each([
    [
      'bx.erp.get_suppliers()',
      'cy',
      'buyer',
      'denied',
      'Your roles (clerk) do not allow the read erp.get_suppliers.',
    ],
    ['bx.erp.get_order(id=1)', 'bo', 'buyer', 'denied', 'Your roles (admin) do not allow'],
    ['bx.erp.get_orders()', 'ana', 'narrow', 'denied', 'This agent may not use erp.get_orders.'],
    [
      'bx.erp.add_note(id=1, text="x")',
      'tess',
      'buyer',
      'denied',
      'do not allow the write erp.add_note',
    ],
    ['bx.erp.add_note(id=1, text="***4711")', 'ana', 'buyer', 'denied', 'holds a masked value'],
    ['bx.erp.get_ordres()', 'ana', 'buyer', 'unknown_operation', 'Did you mean "erp.get_orders"?'],
    ['bx.call("erp.\\0\\ud800")', 'ana', 'buyer', 'unknown_operation', 'There is no operation'],
    [
      'bx.erp.get_orders(stauts="pending")',
      'ana',
      'buyer',
      'invalid_arguments',
      'Did you mean "status"?',
    ],
    ['bx.erp.get_orders(status="open")', 'ana', 'buyer', 'invalid_arguments', '"pending"'],
    [
      'bx.erp.get_orders(days="ninety")',
      'ana',
      'buyer',
      'invalid_arguments',
      'days must be integer',
    ],
    [
      'bx.erp.get_orders(offset=100)',
      'ana',
      'buyer',
      'invalid_arguments',
      'every page is fetched for you',
    ],
    [
      'bx.erp.get_orders(id=42)',
      'ana',
      'buyer',
      'invalid_arguments',
      'argument "id". The signature',
    ],
    ['bx.erp.get_order()', 'ana', 'buyer', 'invalid_arguments', 'id is required'],
    ['bx.erp.get_order(id=999999)', 'ana', 'buyer', 'upstream_error', 'HTTP 404'],
    ['bx.erp.get_orders()', 'ana', 'frugal', 'too_large', 'over 2500 rows'],
  ])(
    'of %s by %s through %s is %s, and is audited',
    async (code, subject, agent, expected, message) => {
      const cell = await exec(
        `try: ${code}\nexcept bx.Error as e: caught = [e.code, str(e)]\ncaught`,
        subject,
        agent,
      );
      expect(cell.value).toEqual([expected, expect.stringContaining(message)]);
      const outcome = expected === 'denied' ? 'denied' : 'failed';
      expect(await callsOf(cell.id)).toMatchObject([
        { subject, outcome, detail: { code: expected } },
      ]);
      expect(await erp.ledger()).toEqual([]);
    },
  );

  it.each([
    ['bx.erp.get_orders(days=float("nan"))', 'invalid_arguments'],
    ['bx.erp.get_order(7)', 'invalid_arguments'],
    ['bx.erp.add_note(id=1, text="x" * 2_000_000)', 'too_large'],
  ])('of %s comes from the SDK, as %s', async (code, expected) => {
    expect((await exec(code)).error).toMatchObject({ code: expected, line: 1 });
  });

  it('comes after the call budget, which each cell has afresh', async () => {
    const session = await stack.session('ana', 'frugal');
    const cell = await session.exec('for n in range(1, 9): bx.erp.get_order(id=n); print(n)');
    expect(cell).toMatchObject({ stdout: '1\n2\n3\n', error: { code: 'call_limit' } });
    expect((await callsOf(cell.id)).map(({ outcome }) => outcome)).toEqual([
      'ok',
      'ok',
      'ok',
      'denied',
    ]);
    expect((await session.exec('bx.erp.get_order(id=1)')).status).toBe('succeeded');
  });
});

describe('an unattended write', () => {
  it("is recorded first, and reaches the ERP once, as the caller, under the call's id", async () => {
    const cell = await exec('bx.erp.add_note(id=7, text="检查\'; DROP TABLE orders")\n1 / 0');
    const records = (await stack.as('bo').audit({ cellId: cell.id })).filter(
      ({ callId }) => callId,
    );

    expect(records).toMatchObject([{ kind: 'call.intent' }, { kind: 'call', outcome: 'ok' }]);
    expect(await erp.ledger()).toMatchObject([
      {
        tenant: 'acme',
        subject: 'ana',
        idempotency_key: records[0]!.callId,
        arguments: { text: "检查'; DROP TABLE orders" },
      },
    ]);
    expect(cell.changes).toMatchObject([{ operation: 'erp.add_note', status: 'applied' }]);
  });
});

describe('when the audit log cannot be written', () => {
  const failInserts = async (kinds: string, check: () => Promise<void>) => {
    await stack.sql(
      `ALTER TABLE audit_records ADD CONSTRAINT broken CHECK (kind !~ '${kinds}') NOT VALID`,
    );
    await check().finally(() => stack.sql('ALTER TABLE audit_records DROP CONSTRAINT broken'));
  };

  it.each(['bx.erp.get_order(id=1)', 'bx.erp.get_orders()', 'bx.erp.add_note(id=1, text="lost")'])(
    '%s releases nothing and sends nothing',
    (code) =>
      failInserts('^call', async () => {
        const ledger = await erp.ledger();
        const cell = await exec(`print(${code})`);
        expect(cell).toMatchObject({ stdout: '', error: { code: 'audit_unavailable' } });
        expect(await erp.ledger()).toEqual(ledger);
      }),
  );

  it('a write whose result cannot be recorded is not reported as unsent', () =>
    failInserts('^call$', async () => {
      expect((await exec('bx.erp.add_note(id=1, text="sent")')).error?.code).toBe('in_doubt');
    }));

  it.each(['cell.started', 'cell.finished'])(
    'a cell without its %s record shows no output',
    (kind) =>
      failInserts(kind, async () => {
        expect(await exec('print("secret")')).toMatchObject({
          stdout: '',
          error: { code: 'audit_unavailable' },
        });
      }),
  );
});

describe('the socket itself', () => {
  const send = async (bytes: string) => {
    const cell = await exec(
      `
import json, socket
s = socket.socket(socket.AF_UNIX); s.connect("/run/bx/rpc")
try: s.sendall(${bytes} + b"\\n")
except OSError: pass
json.loads(s.makefile().readline())`,
      'cy',
      'bare',
    );
    expect(cell.error).toBeUndefined();
    return cell.value;
  };
  const request = (method: string, params = {}, extra = {}) =>
    `b'${JSON.stringify({ jsonrpc: '2.0', id: 5, method, params, ...extra })}'`;

  it('speaks plain JSON-RPC', async () => {
    expect(await send(request('bx.erp.get_order', { id: 3 }))).toMatchObject({
      jsonrpc: '2.0',
      id: 5,
      result: { order_id: 3 },
    });
  });

  it.each([
    [
      'a claim to be someone else',
      request('bx.erp.get_suppliers', {}, { subject: 'tess', roles: ['treasurer'] }),
      'denied',
    ],
    ["the worker's own methods", request('cell.begin', { tenant: 'globex' }), 'unknown_operation'],
    [
      'a notification',
      request('bx.erp.get_order', { id: 3 }, { id: undefined }),
      'invalid_request',
    ],
    ['a batch', 'b"[null]"', 'invalid_request'],
    ['NaN', `b'{"jsonrpc":"2.0","id":1,"method":"x","params":{"a":NaN}}'`, 'invalid_request'],
    ['bytes that are not text', 'bytes([255, 0, 254])', 'invalid_request'],
    ['deep nesting', 'b"[" * 100_000 + b"]" * 100_000', 'invalid_request'],
    ['a line over the limit', 'b"x" * 2_000_000', 'too_large'],
  ])('refuses %s', async (_what, bytes, code) => {
    expect(await send(bytes)).toMatchObject({ error: { data: { code } } });
  });
});

it('leaves a chain that verifies', async () => {
  expect(await stack.as('bo').verifyAudit()).toMatchObject({ ok: true });
});
