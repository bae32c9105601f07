import { setTimeout as sleep } from 'node:timers/promises';
import { listenOnSocket, serveConnection } from '@bx/runtime';
import { describe, expect, it } from '@jest/globals';
import { RealSandboxes, type TestSession } from '../../../../test/support/real-sandboxes.js';
import { atEnd } from '../../../../test/support/scratch.js';

const sandboxes = new RealSandboxes();

/** Stands in for the proxy: answers each call with its `n`, once `ready` has resolved. */
async function answerCalls({ sandbox }: TestSession, ready: (n: number) => Promise<unknown>) {
  const listener = await listenOnSocket(sandbox.socketPath, (socket) =>
    serveConnection(socket, 256, async ({ id = null, params }) => {
      await ready(params.n);
      return { jsonrpc: '2.0', id, result: params.n ?? null };
    }),
  );
  atEnd(() => listener.close());
}

describe('a cell is stopped, with a clear error, for', () => {
  it.each([
    ['an endless loop', 'for (;;) try { for (;;); } catch {}', 'timeout', 'used its 0.4 s'],
    ['endless promises', 'for (;;) await null', 'timeout', 'used its 0.4 s'],
    ['a regular expression', '/(a+)+$/.test("a".repeat(60) + "b")', 'timeout', 'used its 0.4 s'],
    [
      'a built-in that never returns',
      'for (;;) Array(2 ** 31).join("")',
      'timeout',
      'used its 0.4 s',
    ],
    [
      'a long timer',
      'await new Promise((done) => setTimeout(done, 9000))',
      'timeout',
      'used its 0.4 s',
    ],
    ['an endless getter in its value', '({ get a() { for (;;); } })', 'timeout', 'used its 0.4 s'],
  ])('%s', (_title, source, code, cause) => stops(source, code, cause, 400));

  it.each([
    ['a promise that nothing settles', 'await new Promise(() => {})', 'timeout', 'never settle'],
    ['recursion', 'const f = () => f(); f()', 'runtime_error', 'Maximum call stack'],
    [
      'recursion in a built-in',
      'JSON.parse("[".repeat(1e6))',
      'runtime_error',
      'Maximum call stack',
    ],
    [
      'many objects',
      'const a = []; try { for (;;) a.push({ a }) } catch {}',
      'out_of_memory',
      '8 MB',
    ],
    ['one buffer', 'new ArrayBuffer(1e9)', 'out_of_memory', '8 MB'],
    [
      'memory in a callback',
      'await Promise.resolve().then(() => "x".repeat(1e8))',
      'out_of_memory',
      '8 MB',
    ],
  ])('%s', (_title, source, code, cause) => stops(source, code, cause, 60_000));

  async function stops(source: string, code: string, cause: string, timeoutMs: number) {
    const session = await sandboxes.openJavaScript({ memoryMb: 8 });
    await session.valueOf('1');
    const { stdout, error } = await session.run(`console.log('begun');${source}`, { timeoutMs });
    expect(error).toMatchObject({ code, message: expect.stringContaining(cause) });
    expect([stdout, session.sandbox.alive]).toEqual(['begun\n', false]);
  }

  it('computing while a call is pending', async () => {
    const session = await sandboxes.openJavaScript();
    await answerCalls(session, () => new Promise(() => undefined));
    const waitedMs = () => Promise.resolve(Infinity);
    const code = 'bx.erp.get({ n: 1 }); await null; for (;;);';
    const { error } = await session.run(code, { timeoutMs: 300, waitedMs });
    expect(error?.message).toContain('used its 0.3 s');
  });
});

it('runs other sessions while one spins', async () => {
  const [busy, other] = [await sandboxes.openJavaScript(), await sandboxes.openJavaScript()];
  const [cancel, begun] = [new AbortController(), Promise.withResolvers<void>()];
  const spinning = busy.run('console.log(1); for (;;);', {
    signal: cancel.signal,
    onOutput: () => begun.resolve(),
  });
  await begun.promise;

  expect(await other.valueOf('6 * 7')).toBe(42);
  cancel.abort();
  expect((await spinning).error?.code).toBe('cancelled');
});

it('collects cyclic garbage instead of running out of memory', async () => {
  const session = await sandboxes.openJavaScript({ memoryMb: 8 });
  const code = 'for (let n = 0; n < 3000; n++) { const a = [new ArrayBuffer(2e4)]; a.push(a) }\n1';
  expect(await session.valueOf(code)).toBe(1);
});

it('keeps no copy of a shared value for each cell that reads it', async () => {
  const session = await sandboxes.openJavaScript({ memoryMb: 8 });
  await session.valueOf('void (bx.shared.text = "x".repeat(5e5))');
  for (let cell = 0; cell < 16; cell++) {
    expect(await session.valueOf('bx.shared.text.length')).toBe(5e5);
  }
});

it('refuses a call while as many arguments wait as the heap could hold, and not once they are answered', async () => {
  const session = await sandboxes.openJavaScript({ memoryMb: 8 });
  await answerCalls(session, () => Promise.resolve());
  const code = `const text = 'x'.repeat(1e6), ask = () => task(text).then(() => 'ok', (e) => e.message);
[...(await Promise.all(Array.from({ length: 9 }, ask))).slice(-2), await ask()]`;
  const refusal = 'Calls that wait at once may have 8 MB of arguments.';
  expect(await session.valueOf(code)).toEqual(['ok', refusal, 'ok']);
});

it("does not take another system's stack overflow for its own", async () => {
  const session = await sandboxes.openJavaScript();
  const message = 'The erp system answered 500: RangeError: Maximum call stack size exceeded';
  const { error } = await session.run(
    `const kept = 1; throw new bx.Error('upstream_error', '${message}')`,
  );
  expect(error).toMatchObject({ code: 'upstream_error', message: `bx.Error: ${message}` });
  expect(await session.valueOf('kept')).toBe(1);
});

it('gives code nothing of the host, or of another session', async () => {
  await (await sandboxes.openJavaScript()).valueOf('const secret = Object.prototype.leak = 1');
  const session = await sandboxes.openJavaScript();
  const names = 'process require fetch WebAssembly std os secret leak'.split(' ');
  const found = `${JSON.stringify(names)}.filter((n) => n in console.log.constructor('return this')())`;
  expect(await session.valueOf(found)).toEqual([]);
  for (const module of ['node:fs', 'acorn', 'file:///opt/bx/sdk-stubs/javascript/index.js']) {
    expect((await session.run(`await import('${module}')`)).error?.message).toMatch(
      /no such module/,
    );
  }
});

describe('a snapshot', () => {
  it('keeps closures, classes, generators, pending promises and timers', async () => {
    const session = await sandboxes.openJavaScript();
    await session.valueOf(`
const count = ((n) => () => ++n)(0); count()
class Box { #size = 3; get size() { return this.#size } }
const box = new Box(), letters = (function* () { yield* 'ab' })(); letters.next()
const gate = Promise.withResolvers(), later = gate.promise.then((n) => n * 2)
const timer = new Promise((done) => setTimeout(done, 1000, 'rang'))`);

    const copy = await sandboxes.copy(session);
    const check = `gate.resolve(4);
[count(), structuredClone(box.size), box instanceof Box, letters.next().value, await later, await timer]`;
    expect([await copy.valueOf(check), copy.lost]).toEqual([[2, 3, true, 'b', 8, 'rang'], []]);
    expect(await session.valueOf('count()')).toBe(2);
  });

  it('is refused past its size limit, and when damaged', async () => {
    const session = await sandboxes.openJavaScript();
    await session.valueOf('const a = 1');
    expect((await session.snapshot({ maxBytes: 100 })).result).toMatchObject({
      reason: 'too_large',
    });

    const whole = Buffer.concat((await session.snapshot()).chunks);
    const restored = await (await sandboxes.openJavaScript()).restore([whole.subarray(0, -50)]);
    expect(restored).toEqual({ ok: false, message: 'The JavaScript heap is damaged.' });
  });
});

describe('a replay', () => {
  const RACE = `
const seen = []
const ticks = setInterval(() => seen.push('tick'), 7)
await Promise.all([0, 1, 2, 3].map(async (n) => {
  seen.push(await bx.erp.get({ n }), Date.now(), Math.random())
  await new Promise((done) => setTimeout(done, 3 * n))
  seen.push(await bx.erp.get({ n: 4 + n }), crypto.randomUUID(), performance.now())
}))
clearInterval(ticks); seen`;

  async function race(delayOf: (n: number) => number, options: object) {
    const session = await sandboxes.openJavaScript();
    await answerCalls(session, (n) => sleep(delayOf(n)));
    return session.run(RACE, options);
  }

  it('sees the same times, draws and order, however the replies come', async () => {
    const first = await race((n) => 60 - 8 * n, { seed: 'a' });
    expect(first.error).toBeUndefined();
    const again = await race((n) => 5 * n, { seed: 'a', clock: first.clock });
    expect([again.value, again.clock]).toEqual([first.value, first.clock]);
    expect((await race(() => 0, { seed: 'b', clock: first.clock })).value).not.toEqual(first.value);
  });

  it('lets a timer win again, although the reply now comes at once', async () => {
    const code = `await Promise.race([
  bx.erp.get({ n: 1 }),
  new Promise((done) => setTimeout(() => done(console.log('rang') ?? 'late'), 600)),
])`;
    const [slow, quick] = [await sandboxes.openJavaScript(), await sandboxes.openJavaScript()];
    const rang = Promise.withResolvers<void>();
    await answerCalls(slow, () => rang.promise);
    await answerCalls(quick, () => Promise.resolve());

    const first = await slow.run(code, { onOutput: () => rang.resolve() });
    const again = await quick.run(code, { clock: first.clock });
    expect([first.value, again.value, again.clock]).toEqual(['late', 'late', first.clock]);
  });
});
