import { beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { startModelServer } from '../support/model-server.js';
import { keysFor, Stack } from '../support/stack.js';
import { type Fault, stockSystem } from '../support/stock-system.js';
import { moveOn, runEnd } from '../support/waits.js';

let stack: Stack;
let system: Awaited<ReturnType<typeof stockSystem>>;
let model: Awaited<ReturnType<typeof startModelServer>>;

const sends = () => system.requests.filter(({ method }) => method === 'POST');

async function move(connector: string, faults: Fault[]) {
  system.faults = faults;
  return (await stack.session('ana', 'buyer')).exec(
    `[bx.${connector}.create_move(ref="A"), "went on"]`,
  );
}

function run(...cells: string[]) {
  model.script(...cells.map((code) => ({ calls: [code] })), { text: 'Done.' });
  return stack.as('ana').run({ agent: 'buyer', goal: 'Move stock' });
}

beforeAll(async () => {
  [system, model] = [await stockSystem(), await startModelServer()];
  const keyed = { ...system.connector, idempotencyHeader: 'Idempotency-Key' };
  const lookup = { operation: 'list_moves', match: 'row.ref == args.ref' };
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['admin'] }),
        connectors: {
          keyed,
          forgetful: { ...keyed, idempotencyWindow: '1ms' },
          searchable: { ...system.connector, operations: { create_move: { lookup } } },
          plain: system.connector,
        },
        roles: { analyst: { read: ['*'], writeUnattended: ['*'] } },
        agents: { buyer: {} },
        approvals: { holdMs: 0 },
      },
    },
  });
});

beforeEach(() => {
  system.applied.length = system.requests.length = 0;
});

describe('a write of unknown outcome', () => {
  it('is sent again under the same key, where keys are honoured', async () => {
    const cell = await move('keyed', ['lose reply', 503, 409, 'lose request']);
    expect([cell.value, system.applied.length]).toEqual([[{ ref: 'A', version: 2 }, 'went on'], 1]);
    expect(sends().map(({ headers }) => headers['idempotency-key'])).toEqual(
      Array(5).fill(cell.changes[0]!.callId),
    );
    expect(await stack.as('bo').audit({ cellId: cell.id, kind: 'call.intent' })).toHaveLength(5);
  });

  it('is not put to a person over an outage of a few seconds', async () => {
    expect((await move('keyed', Array(7).fill(503))).status).toBe('succeeded');
  });

  it('is looked up, where the connector says how', async () => {
    const cell = await move('searchable', ['lose reply']);
    expect([cell.value, sends().length]).toEqual([[{ ref: 'A', version: 2 }, 'went on'], 1]);
  });

  it.each<[string, Fault, 'happened' | 'resend']>([
    ['plain', 'lose reply', 'happened'],
    ['plain', 500, 'resend'],
    ['forgetful', 'lose reply', 'happened'],
    ['searchable', 'lose request', 'resend'],
  ])(
    'is otherwise put to a person (%s, %s), and the script goes on after "%s"',
    async (connector, fault, outcome) => {
      const waiting = await move(connector, [fault]);
      expect([waiting.status, sends().length]).toEqual(['in_doubt', 1]);
      await expect(stack.as('bo').decide(waiting.approvalId!, { approve: true })).rejects.toThrow(
        '/settlement with',
      );

      await stack.as('bo').settle(waiting.approvalId!, { outcome });
      const cell = await moveOn(stack.as('ana'), waiting);
      expect(cell).toMatchObject({
        value: [outcome === 'resend' ? { ref: 'A' } : null, 'went on'],
        changes: [{ status: 'applied' }],
      });
      expect(system.applied).toHaveLength(1);
    },
  );

  it('stays open to be settled after its cell is cancelled', async () => {
    const waiting = await move('plain', ['lose reply']);
    await stack.http('ana', `POST /v1/cells/${waiting.id}/cancel`);
    await stack.as('bo').settle(waiting.approvalId!, { outcome: 'happened' });
    expect(await stack.as('ana').getCell(waiting.id)).toMatchObject({
      status: 'cancelled',
      changes: [{ status: 'applied' }],
    });
  });

  it('is not one that the system plainly refused', async () => {
    const cell = await move('keyed', [422]);
    expect([cell.error?.code, cell.changes[0]!.status, sends().length]).toEqual([
      'upstream_error',
      'failed',
      1,
    ]);
  });
});

describe('a repair', () => {
  const WRITE = 'print(bx.plain.create_move(ref="A")["ref"])';

  it('is told what was written, and gets the recorded result for the same write', async () => {
    const result = await run(`${WRITE}\n1 / 0`, `${WRITE}\n[][0]`, '"looking around"', WRITE);
    expect(model.told(1)).toMatch(/1 writes already happened.*\n- plain.create_move \{"ref":"A"\}/);
    expect(result.cells.at(-1)).toMatchObject({ stdout: 'A\n', changes: [{ status: 'repeated' }] });
    expect(system.applied).toHaveLength(1);
  });

  it('answers one identical call for each earlier write, also one made again on purpose', async () => {
    const AGAIN = WRITE.replace('create_move', 'create_move.again');
    const { cells } = await run(`${WRITE}\n${AGAIN}\n1 / 0`, `${WRITE}\n${AGAIN}\n${AGAIN}`, WRITE);
    expect(cells[1]!.changes.map(({ status }) => status)).toEqual([
      'repeated',
      'repeated',
      'applied',
    ]);
    expect([system.applied.length, cells[2]!.error?.code]).toEqual([3, 'duplicate']);
  });

  it('needs approval for a write that may be the earlier one with a new timestamp', async () => {
    const waiting = await run(
      'bx.plain.create_move(ref="A", at=1)\n1 / 0',
      'bx.plain.create_move(ref="A", at=2)',
    );
    expect([waiting.status, system.applied.length]).toEqual(['waiting_approval', 1]);
    expect(await stack.as('ana').cancelRun(waiting.id)).toMatchObject({ status: 'cancelled' });
    expect((await runEnd(stack.as('ana'), waiting.id)).cells[1]).toMatchObject({
      changes: [{ status: 'not_sent' }],
    });
  });

  it('does not swallow a later undo, which it puts to a person', async () => {
    const price = (n: number) => `bx.plain.update_part(id=9, price=${n})`;
    const waiting = await run(`${price(1)}; ${price(2)}; 1 / 0`, '"looking around"', price(1));
    expect(waiting.cells[2]).toMatchObject({ status: 'waiting_approval' });
  });

  it('repeats two writes to one record unasked', async () => {
    const both = 'for n in (1, 2): bx.plain.update_part(id=8, price=n)';
    const result = await run(`${both}\n1 / 0`, both);
    expect([result.status, system.applied.length]).toEqual(['succeeded', 2]);
  });

  it('is told of writes even when the code caught its own error', async () => {
    await run(`try: ${WRITE}; 1 / 0\nexcept Exception as e: print(e)`);
    expect(model.told(1)).toContain('already happened. Do not make them again.');
  });

  it('may go on to other records unasked', async () => {
    const result = await run(
      'bx.plain.update_part(id=1, price=1)\n1 / 0',
      'bx.plain.update_part(id=2, price=1)',
    );
    expect([result.status, system.applied.length]).toEqual(['succeeded', 2]);
  });
});
