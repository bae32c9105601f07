import { once } from 'node:events';
import { createServer } from 'node:net';
import { readLines } from '@bx/runtime';
import { describe, expect, it } from '@jest/globals';
import { RealSandboxes } from '../../../test/support/real-sandboxes.js';
import type { Clock } from './sandbox.js';

const sandboxes = new RealSandboxes();

const DRAWS = `import os, random, secrets, tempfile, uuid, numpy as np
[random.random(), np.random.rand(), os.urandom(8).hex(), str(uuid.uuid4()), secrets.token_hex(),
 random.Random().random(), np.random.default_rng().random(), tempfile.mktemp()]`;

const READINGS = `import time, datetime as dt, pandas as pd
readers = [time.time, time.time_ns, time.monotonic, time.perf_counter, time.gmtime, time.localtime,
  lambda: time.strftime("%c"), dt.datetime.now, dt.datetime.utcnow, dt.datetime.today, dt.date.today,
  pd.Timestamp.now, lambda: pd.Timestamp.now("Asia/Tokyo"), lambda: pd.to_datetime("now")]
[str(read()) for read in readers]`;

describe('random values', () => {
  const draw = async (seed?: string) =>
    (await (await sandboxes.open()).valueOf(DRAWS, { seed })) as unknown[];

  it('are the same for one seed, and all differ otherwise', async () => {
    const first = await draw('a');
    expect(await draw('a')).toEqual(first);
    const all = [first, await draw('b'), await draw(), await draw()].flat();
    expect(new Set(all).size).toBe(all.length);
  });

  it("follow the user's own seed into the next cell", async () => {
    const session = await sandboxes.open('import random; random.seed(42)');
    expect(await session.valueOf('random.randint(0, 99)', { seed: 'a' })).toBe(81);
  });

  it('are the same after a restore, whatever had been imported', async () => {
    const code = `import multiprocessing\n${DRAWS}`;
    const original = await sandboxes.open(`${code}\ndel multiprocessing`);
    const copy = await sandboxes.copy(original);
    expect(await copy.valueOf(code, { seed: 'a' })).toEqual(
      await original.valueOf(code, { seed: 'a' }),
    );
  });
});

describe('clock readings', () => {
  it('are played back, and then continue live', async () => {
    const { value, clock } = await (await sandboxes.open()).run(READINGS);
    expect(clock?.readings).toBe(14);
    expect(await (await sandboxes.open()).run(READINGS, { clock })).toMatchObject({ value, clock });

    const longer = `${READINGS}\ntime.time_ns() // 1_000_000`;
    const before = Date.now();
    const continued = await (await sandboxes.open()).run(longer, { clock });
    expect(continued.value).toBeGreaterThanOrEqual(before);
    expect(continued.clock?.readings).toBe(15);
    expect(await (await sandboxes.open()).valueOf(longer, { clock: continued.clock })).toBe(
      continued.value,
    );
  });

  it('always advance, and a busy loop replays from a small tape', async () => {
    const code = `import time
seen = [time.time_ns() for _ in range(200_000)]
[all(a < b for a, b in zip(seen, seen[1:])), str(sum(seen))]`;
    const { value, clock } = await (await sandboxes.open()).run(code);
    expect(value).toEqual([true, expect.any(String)]);
    expect(clock?.tape.length).toBeLessThan(100_000);
    expect(await (await sandboxes.open()).valueOf(code, { clock })).toEqual(value);
  });

  it('are not taken to convert a given time, and keep the real classes', async () => {
    const execution = await (
      await sandboxes.open()
    ).run(`import time, datetime as dt
[time.gmtime(0).tm_year, dt.date(2024, 1, 2).strftime("%d"), repr(dt.datetime)]`);
    expect(execution.value).toEqual([1970, '02', "<class 'datetime.datetime'>"]);
    expect(execution.clock).toBeUndefined();
  });

  it('go with each call once there are any', async () => {
    const session = await sandboxes.open();
    const clocks: (Clock | undefined)[] = [];
    const error = { code: -32000, message: 'No', data: { code: 'stale', record: 7 } };
    const proxy = createServer((socket) =>
      readLines(socket, {
        maxBytes: 10_000,
        onOverflow: () => socket.destroy(),
        onLine(line) {
          clocks.push((JSON.parse(line) as { clock?: Clock }).clock);
          socket.end(`${JSON.stringify({ jsonrpc: '2.0', id: 1, error })}\n`);
        },
      }),
    ).listen(session.sandbox.socketPath);
    await once(proxy, 'listening');

    const { value, clock } = await session.run(`import time
def call():
    try: bx.erp.get_orders()
    except bx.Error as error: return error.details
call(); time.time(); call()`);
    proxy.close();
    expect(clocks).toEqual([undefined, { readings: 1, tape: clock?.tape }]);
    expect(value).toEqual(error.data);
  });
});
