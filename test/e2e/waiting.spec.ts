import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PACKAGE_ROOT } from '@bx/config';
import type { Cell } from '@bx/contract';
import { descendantsOf, procField } from '@bx/sandbox';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { describeDriver } from '../support/gvisor.js';
import { serve } from '../support/http-server.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

const SNIPPETS = resolve(
  PACKAGE_ROOT,
  process.env.BX_DATASETS ?? '../shared',
  'replay-snippets.json',
);
const API = `
openapi: 3.0.3
paths:
  /orders: { get: { operationId: list_orders } }
  /orders/{id}:
    get: { operationId: get_order, parameters: [{ name: id, in: path, schema: { type: integer } }] }
  /picks: { post: { operationId: send, requestBody: { content: { application/json: {} } } } }
`;
const ORDERS = Array.from({ length: 60 }, (_, id) => {
  const [vendor, region, date] = [`V${id % 12}`, `R${id % 3}`, `2020-01-${10 + (id % 19)}`];
  return { id, vendor, region, status: 'open', amount: id + 0.5, qty: id % 7, date };
});
/** The one source of chance that no replay repeats. */
const UNREPEATABLE = 'open("/dev/urandom", "rb").read(8).hex()';

let stack: Stack;
let erp: Awaited<ReturnType<typeof serve>>;

function configWith(sandbox: object, stackKb = 512) {
  const limits = { timeoutMs: 1500, wallTimeMs: 2000, javascript: { timeoutMs: 1500 } };
  return {
    sandbox: { minFreeMemoryMb: 0, ...sandbox },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['approver'] }),
        connectors: { erp: { openapi: scratchFile('erp.yaml', API), baseUrl: erp.url } },
        roles: { analyst: { read: ['erp.*'], write: ['erp.send'] } },
        agents: {
          buyer: { limits: { timeoutMs: 60_000, javascript: { stackKb } } },
          hurried: { scanner: false, limits },
        },
      },
    },
  };
}

const sent = () =>
  erp.requests.filter(({ method }) => method === 'POST').map(({ body }) => JSON.parse(body));
const rowOf = async ({ id }: Cell) =>
  (await stack.sql('SELECT status, attempts FROM cells WHERE id = $1', [id]))[0];
const untilParked = (cell: Cell) => eventually(async () => (await rowOf(cell)).status === 'parked');

async function ask(code: string, agent = 'buyer', language = 'python') {
  const { id } = await stack.session('ana', agent);
  const cell = (await stack.http('ana', `POST /v1/sessions/${id}/cells`, { code, language })).json;
  expect(cell.error ?? cell.status).toBe('waiting_approval');
  return cell as Cell;
}

async function approve(cell: Cell) {
  erp.requests.length = 0;
  await stack.as('bo').decide(cell.approvalId!, { approve: true });
  return moveOn(stack.as('ana'), cell);
}

async function restart(signal: NodeJS.Signals, config = configWith({})) {
  await stack.process.stop(signal);
  stack = await Stack.start(config, { dataDir: stack.dataDir });
  // A killed worker's lease is not waited for.
  await stack.sql('DELETE FROM workers WHERE lease_until < (SELECT max(lease_until) FROM workers)');
}

async function expectToSendAsApproved(waiting: Cell) {
  const { error, stdout } = await approve(waiting);
  expect([error, sent()]).toEqual([undefined, [waiting.changes[0]!.arguments]]);
  return stdout;
}

beforeAll(async () => {
  erp = await serve(({ method, url }) => {
    const id = url.pathname.split('/')[2];
    if (method === 'POST') return { ok: true };
    return id ? sleep(Math.random() * 20, ORDERS[Number(id)]) : ORDERS;
  });
});

for (const driver of ['gvisor', 'namespaces']) {
  describeDriver(driver, `a waiting cell under ${driver}`, () => {
    beforeAll(async () => {
      stack = await Stack.start(configWith({ driver, concurrency: 1 }));
    });

    it('keeps its stopped sandbox past its time limits, and holds no slot', async () => {
      const cells = [
        await ask(
          `import threading, time
ticks = []
def tick():
    while True: ticks.append(time.time()); time.sleep(0.05)
threading.Thread(target=tick).start()
bx.erp.send(pick=${UNREPEATABLE})
max(b - a for a, b in zip(ticks, [*ticks[1:], time.time()])) > 1`,
          'hurried',
        ),
        await ask(
          `const ticks = []; const timer = setInterval(() => ticks.push(Date.now()), 50)
await bx.erp.send({ pick: 1 }); clearInterval(timer)
ticks.some((tick, at) => (ticks[at + 1] ?? Date.now()) - tick > 1000)`,
          'hurried',
          'javascript',
        ),
      ];
      // With one slot, this runs only once both have been stopped.
      expect((await (await stack.session('ana', 'buyer')).exec('1')).value).toBe(1);
      await sleep(2100);

      for (const cell of cells) {
        expect(await approve(cell)).toMatchObject({ status: 'succeeded', value: true });
        expect([(await rowOf(cell)).attempts, sent().length]).toEqual([1, 1]);
      }
    });

    it.each([
      ['python', '', 'for pick in picks: bx.erp.send(pick=pick); print(pick)'],
      [
        'javascript',
        'const ',
        'for (const pick of picks) { await bx.erp.send({ pick }); console.log(pick) }',
      ],
    ])('has rehearsed its loop in %s, and asks once', async (language, keyword, loop) => {
      const { id } = await stack.session('ana', 'buyer');
      await stack.as('ana').execute(id, `${keyword}picks = [1, 2, 3]`, { language });
      const cell = await stack.as('ana').execute(id, loop, { language });
      const { changeCount, output } = await stack.as('bo').getApproval(cell.approvalId!);
      expect([changeCount, output?.stdout]).toEqual([3, '1\n2\n3\n']);
      expect((await approve(cell)).stdout).toBe('1\n2\n3\n');
      expect(sent()).toEqual([1, 2, 3].map((pick) => ({ pick })));
    });
  });
}

describe('a waiting cell gives up its sandbox, and is resumed by replay', () => {
  it('when the host kills that sandbox', async () => {
    const stopped = () =>
      descendantsOf(stack.process.child.pid!).filter((pid) =>
        procField(pid, 'status', 'State')?.startsWith('T'),
      );
    const idle = stopped();
    const waiting = await ask('bx.erp.send(pick=0)');
    // With one slot, another cell runs only once this one rests.
    await ask('await bx.erp.send({ pick: 0 })', 'buyer', 'javascript');
    process.kill(
      stopped().find((pid) => !idle.includes(pid))!,
      'SIGKILL',
    );
    await untilParked(waiting);
    await expectToSendAsApproved(waiting);
  });

  it('when the worker is short of memory', async () => {
    const waiting = await ask('bx.erp.send(pick=1)');
    await stack.reconfigure(configWith({ concurrency: 1, minFreeMemoryMb: 16_000_000 }));
    await untilParked(waiting);
    await expectToSendAsApproved(waiting);
  });

  it('oldest first, when the worker holds all the sessions that it may', async () => {
    await restart('SIGTERM');
    await stack.reconfigure(configWith({ maxSessions: 2 }));
    const [oldest, newer] = [await ask('bx.erp.send(pick=1)'), await ask('bx.erp.send(pick=2)')];
    await sleep(1000);
    await ask('bx.erp.send(pick=3)');
    await untilParked(oldest);
    expect((await rowOf(newer)).status).toBe('running');

    await restart('SIGTERM');
    expect((await rowOf(newer)).status).toBe('parked');
    for (const cell of [oldest, newer]) await expectToSendAsApproved(cell);
  });
});

describe('after kill -9, a waiting cell', () => {
  const shared: { prelude: string; snippets: Record<string, string> } = existsSync(SNIPPETS)
    ? JSON.parse(readFileSync(SNIPPETS, 'utf8'))
    : { prelude: '', snippets: {} };
  const snippets = Object.entries(shared.snippets);
  const waiting = new Map<string, Cell>();

  beforeAll(async () => {
    const own = {
      threads: `from concurrent.futures import *
with ThreadPoolExecutor(8) as pool:
    pick = [f.result()["id"] for f in as_completed([pool.submit(bx.erp.get_order, id=n % 9) for n in range(40)])]
print(pick, object())`,
      changed: `print(${UNREPEATABLE}); pick = 1`,
      // Only the second of these clocks is on the tape.
      silent: `import time
pick = 1
if time.clock_gettime(time.CLOCK_REALTIME) - time.time() > 0.1: print("resumed")`,
    };
    const others = snippets.map(([name, code]) => [name, shared.prelude + code] as const);
    for (const [name, code] of [...Object.entries(own), ...others]) {
      waiting.set(name, await ask(`${code}\nbx.erp.send(pick=pick)`));
    }

    const session = await stack.session('ana', 'buyer');
    const { id } = await session.exec(
      'ids = set(range(1000)); [ids.remove(n) for n in range(1000) if n not in (7, 9)]; 1',
    );
    await eventually(
      async () => (await stack.sql('SELECT FROM snapshots WHERE cell_id = $1', [id])).length,
    );
    waiting.set('set', await session.exec('bx.erp.send(pick=list(ids))'));
    // How deep a cell can recurse is the one thing that the smaller stack changes.
    const depth = 'const depth = () => { try { return depth() + 1 } catch { return 0 } }';
    for (const [name, printed] of [
      ['same', 'Math.random(), Date.now()'],
      ['other', 'depth()'],
    ]) {
      const code = `${depth}; console.log(${printed}); await bx.erp.send({ pick: 1 })`;
      waiting.set(`javascript ${name}`, await ask(code, 'buyer', 'javascript'));
    }
    await restart('SIGKILL', configWith({}, 256));
  });

  it('is not replayed until it has been decided', async () => {
    await sleep(1500);
    expect((await rowOf(waiting.get('threads')!)).attempts).toBe(1);
  });

  it('sends what was approved, though threads raced for it', async () => {
    const cell = waiting.get('threads')!;
    await expectToSendAsApproved(cell);
    expect((await rowOf(cell)).attempts).toBe(2);
  });

  it('sends what was approved, though a snapshot has changed the order of a set', async () => {
    await expectToSendAsApproved(waiting.get('set')!);
  });

  it.each(['changed', 'silent'])(
    'stops if it prints anything but what the approver saw (%s)',
    async (name) => {
      expect([(await approve(waiting.get(name)!)).error?.code, sent()]).toEqual([
        'replay_diverged',
        [],
      ]);
    },
  );

  it('goes on in JavaScript only if it prints what the approver saw', async () => {
    const { error } = await approve(waiting.get('javascript other')!);
    expect([error?.code, sent()]).toEqual(['replay_diverged', []]);
    await expectToSendAsApproved(waiting.get('javascript same')!);
  });

  for (const [name] of snippets) {
    it(`resumes the sample ${name}`, async () => {
      await expectToSendAsApproved(waiting.get(name)!);
    });
  }
  if (snippets.length === 0)
    it.skip('resumes the samples: BX_DATASETS does not hold them', () => undefined);
});
