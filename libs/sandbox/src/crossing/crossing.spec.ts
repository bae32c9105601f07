import { Readable } from 'node:stream';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '../../../../test/support/eventually.js';
import { RealSandboxes, TestSession } from '../../../../test/support/real-sandboxes.js';
import type { ExecutionRequest } from '../sandbox.js';
import { SessionSandbox } from '../session-sandbox.js';
import type { OtherLanguage } from './joint-cell.js';

const AMPLE_MS = 60_000;
const LIMITS = { memoryMb: 512, javascript: { memoryMb: 64, stackKb: 512, captureConsole: true } };

const PYTHON = `import datetime as dt, random, threading, time, numpy as np, pandas as pd
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
def double(n): return 2 * n
def echo(value): return value
def show(value): return repr(value)
def net_total(rows, rate): return sum(rows) * rate
def down(n): return 0 if n == 0 else 1 + bx.javascript.down(n - 1)
def fail(): return 1 / 0
def say(text): print(text, end=""); return bx.javascript.say("c")
def draw(): return [random.random(), time.time()]
def nap(n): time.sleep(0.002); return n
def fan(n):
    with ThreadPoolExecutor(4) as pool: return sum(pool.map(bx.javascript.echo, range(n)))
def bounce(n): return bx.javascript.slowly(n)
async def later(n): return n + 1
def spin():
    while True: pass
def crash(): import os; os._exit(1)
seen = []
def note(n): seen.append(n); return len(seen)`;

const JAVASCRIPT = `const echo = (value) => value
const kind = (value) => value?.constructor?.name ?? 'null'
const formatRow = ({ id, due, amount }) => \`\${id} \${due} \${amount + 1}\`
const down = async (n) => (n === 0 ? 0 : 1 + (await bx.python.down(n - 1)))
function fail() { return null.x }
const say = (text) => console.log(text)
const draw = () => [Math.random(), Date.now()]
async function slowly(n) { await new Promise((done) => setTimeout(done, 1)); return bx.python.nap(n) }
const fan = (n) => bx.python.fan(n)
function spin() { for (;;); }
function hog() { const all = []; for (;;) all.push('x'.repeat(1e6) + all.length, Array(1e5).fill(1)) }
const never = () => new Promise(() => {})
let count = 0
const next = () => ++count`;

type Options = Partial<ExecutionRequest> & { other?: Partial<OtherLanguage> };

const opened: SessionSandbox[] = [];
afterAll(() => Promise.all(opened.map((sandbox) => sandbox.destroy())));
const sandboxes = new RealSandboxes();

class Session {
  readonly sandbox = new SessionSandbox(sandboxes.driver, 'acme', LIMITS);
  private cells = 0;

  static async open() {
    const session = new Session();
    opened.push(session.sandbox);
    await session.valueOf('python', PYTHON, { seed: 'first' });
    await session.valueOf('javascript', JAVASCRIPT);
    return session;
  }

  run(language: string, code: string, { other, ...options }: Options = {}) {
    const request = {
      ...{ language, code, number: ++this.cells, timeoutMs: AMPLE_MS, wallTimeMs: AMPLE_MS },
      ...{ waitedMs: () => Promise.resolve(0), signal: new AbortController().signal, ...options },
    };
    const terms = { isAllowed: true, timeoutMs: AMPLE_MS, connect: () => Promise.resolve() };
    return this.sandbox.run(request, { ...terms, ...other });
  }

  async valueOf(language: string, code: string, options?: Options) {
    const { value, error } = await this.run(language, code, options);
    expect(error).toBeUndefined();
    return value;
  }
}

let session: Session;
beforeAll(async () => {
  session = await Session.open();
});

describe('a value', () => {
  it.each([
    ['2**70 + 1', 'BigInt'],
    ['0.1 + 0.2', 'Number'],
    ['1e300', 'Number'],
    ['-0.0', 'Number'],
    ['float("nan")', 'Number'],
    ['[float("inf"), None, True]', 'Array'],
    ['Decimal("1.10")', 'Decimal'],
    ['Decimal("12345678901234567890.123456789")', 'Decimal'],
    ['dt.date(2026, 3, 9)', 'Date'],
    ['dt.datetime(2026, 3, 9, 1, 2, 3, 456789)', 'Date'],
    ['dt.datetime(2026, 3, 9, tzinfo=dt.timezone(dt.timedelta(hours=8)))', 'Date'],
    ['pd.Timestamp("2026-03-09 01:02:03.123456789")', 'Date'],
    ['bytes(range(256))', 'Uint8Array'],
    ['"é😀\\0\\u2028\\ud800"', 'String'],
    ['{"$": ["integer", "1"], "__proto__": {"$file": 1}}', 'Object'],
    ['bx.File("a.txt", "x")', 'BxFile'],
  ])('comes back from JavaScript as it was: %s', async (value, kind) => {
    const code = `v = ${value}\n[ascii(bx.javascript.echo(v)) == ascii(v), bx.javascript.kind(v)]`;
    expect(await session.valueOf('python', code)).toEqual([true, kind]);
  });

  it('that is a frame comes back as one', async () => {
    const code = `df = pd.DataFrame({"id": pd.array([2**60 + 1, None]), "2026": [0.5, np.nan], "name": ["a", None],
  "due": pd.to_datetime(["2026-03-09", None]), "amount": [Decimal("1.10"), Decimal("2")]})
pd.testing.assert_frame_equal(bx.javascript.echo(df), df)
df.head(1).apply(bx.javascript.format_row, axis=1).tolist()`;
    expect(await session.valueOf('python', code)).toEqual([
      '1152921504606846977 2026-03-09T00:00:00 2.1',
    ]);
  });

  it.each([
    ['2n ** 64n', '18446744073709551616'],
    ['2 ** 64', '1.8446744073709552e+19'],
    ['new Decimal("0.1")', "Decimal('0.1')"],
    ['new Date(0)', 'datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.timezone.utc)'],
    [
      '[NaN, undefined, new Uint8Array([1]), new Map([["a", 1]])]',
      "[nan, None, b'\\x01', {'a': 1}]",
    ],
  ])('reaches Python: %s', async (value, shown) => {
    expect(await session.valueOf('javascript', `await bx.python.show(${value})`)).toBe(shown);
  });
});

describe('a call', () => {
  it.each([
    ['javascript', 'await bx.python.double(21)', 42],
    ['javascript', 'await bx.python.netTotal({ rows: [1, 2], rate: 2 })', 6],
    ['javascript', 'await bx.python.later(1)', 2],
    ['python', 'bx.javascript.echo(a=1)', { a: 1 }],
    ['python', 'bx.javascript.down(31)', 31],
    ['javascript', 'await bx.python.down(31)', 31],
    ['python', 'bx.javascript.fan(10)', 45],
    ['python', 'sum(ThreadPoolExecutor(40).map(bx.javascript.slowly, range(40)))', 780],
    [
      'javascript',
      `const all = Array.from({ length: 40 }, async (_, n) => {
  await new Promise((done) => setTimeout(done, n))
  return bx.python.bounce(n)
})
;(await Promise.all(all)).reduce((a, b) => a + b)`,
      780,
    ],
  ])('in %s: %s', async (language, code, expected) => {
    expect(await session.valueOf(language, code)).toEqual(expected);
  });

  it.each([
    ['python', 'bx.javascript.down(32)', 'nested_too_deep', /may nest 32 deep/],
    ['python', 'bx.javascript.nope()', 'not_found', /no function nope\. It has: .*formatRow/],
    ['javascript', 'await bx.python.eval("1")', 'not_found', /no function eval\. It has: .*double/],
    ['python', 'bx.javascript.fail()', 'runtime_error', /TypeError.*\n.*<cell 2>, line 5, in fail/],
    [
      'javascript',
      'await bx.python.fail()',
      'runtime_error',
      /ZeroDivisionError[^]*"<cell 1>", line 9, in fail\n {4}def fail/,
    ],
    ['python', 'bx.javascript.echo(len)', 'invalid_arguments', /cannot be written/],
    ['javascript', 'await bx.python.echo(() => 1)', 'invalid_arguments', /cannot be sent/],
    ['python', 'bx.javascript.echo({1: "a", "1": "b"})', 'invalid_arguments', /would be one/],
    [
      'javascript',
      'await bx.python.echo(new Map([[{}, 1], [{}, 2]]))',
      'invalid_arguments',
      /would be one/,
    ],
    ['python', 'bx.javascript.echo("x" * 17_000_000)', 'too_large', /16 MB/],
  ])('in %s fails at its line: %s', async (language, source, code, message) => {
    const { error } = await session.run(language, `\n${source}`);
    expect(error).toMatchObject({ code, line: 2, traceback: expect.stringMatching(message) });
  });

  it('prints into the cell, in order', async () => {
    const code = 'console.log("a"); await bx.python.say("b"); console.log("d")';
    expect((await session.run('javascript', code)).stdout).toBe('a\nbc\nd\n');
  });

  it('is seen through if nothing awaits it, in the order of the calls', async () => {
    await session.valueOf('javascript', 'for (const n of [1, 2, 3]) bx.python.note(n)');
    expect(await session.valueOf('python', 'seen')).toEqual([1, 2, 3]);
  });

  it('sees bx.shared as the caller has it, and the caller sees its changes', async () => {
    await session.valueOf(
      'python',
      'def log(n): bx.shared["log"].append(n); return bx.shared["log"]',
    );
    const code = `bx.shared.log = []; bx.shared.log.push(1)
const theirs = await bx.python.log(2)
bx.shared.log.push(3)
theirs`;
    expect(await session.valueOf('javascript', code)).toEqual([1, 2]);
    expect(await session.valueOf('python', 'bx.shared["log"]')).toEqual([1, 2, 3]);
    expect(await session.valueOf('javascript', 'bx.shared.log')).toEqual([1, 2, 3]);
  });

  it('gives the user what the function saved', async () => {
    await session.valueOf('python', 'def keep(): bx.save("x", "py.txt")');
    const cell = await session.run('javascript', 'bx.save("y", "js.txt"); await bx.python.keep()');
    expect(cell.artifacts.map(({ name }) => name).sort()).toEqual(['js.txt', 'py.txt']);
  });

  it.each([false, undefined])(
    'is refused unless it is allowed, or a tape says so',
    async (isAllowed) => {
      const { error } = await session.run('python', 'bx.javascript.echo(1)', {
        other: { isAllowed },
      });
      expect(error?.code).toBe('unsupported_language');
    },
  );
});

it('stops both kernels while a call waits, and lets both go on', async () => {
  const [asked, answer] = [Promise.withResolvers<void>(), Promise.withResolvers<number>()];
  const connect = (socketPath: string) =>
    new TestSession({ socketPath } as never).serve(() => (asked.resolve(), answer.promise));
  await session.valueOf('python', 'def ask(): return bx.erp.get_total()');
  const value = session.valueOf('javascript', 'await bx.python.ask()', { other: { connect } });
  await asked.promise;

  const kernels = await session.sandbox.kernelFor('javascript');
  await eventually(async () => (await kernels.suspend()) === 'suspended');
  answer.resolve(7);
  kernels.resume();
  expect(await value).toBe(7);
});

it('keeps what a function changed, through a snapshot', async () => {
  await session.valueOf('python', 'advance = bx.javascript.next; advance()');
  const chunks: Buffer[] = [];
  const write = (chunk: Buffer) => Promise.resolve(void chunks.push(chunk));
  await session.sandbox.snapshot({ maxBytes: 2 ** 28, timeoutMs: AMPLE_MS, write });

  const copy = new Session();
  opened.push(copy.sandbox);
  const source = { chunks: Readable.from(chunks), timeoutMs: AMPLE_MS };
  expect(await copy.sandbox.restore(session.sandbox.engine, source)).toMatchObject({ ok: true });
  expect(await copy.valueOf('python', 'advance()')).toBe(2);
});

it.each([
  [
    'python',
    `order = []
def work(n): time.sleep(random.random() / 100); order.append([n, bx.javascript.draw(), time.time()])
with ThreadPoolExecutor(6) as pool: pool.map(work, range(6))
order`,
  ],
  ['javascript', 'await Promise.all([1, 2].map(async () => [await bx.python.draw(), draw()]))'],
])("replays both languages' clocks, threads and randomness from %s", async (language, code) => {
  const [one, other] = [await Session.open(), await Session.open()];
  const { value, clock } = await one.run(language, code, { seed: 'seed' });
  const replay = { seed: 'seed', clock, other: { isAllowed: undefined } };
  expect([value, await other.valueOf(language, code, replay)]).toEqual([expect.any(Array), value]);
});

it.each<[string, string, Options, string]>([
  ['javascript', 'await bx.python.spin().catch(() => 1)', { other: { timeoutMs: 300 } }, 'timeout'],
  ['python', 'bx.javascript.spin()', { other: { timeoutMs: 300 } }, 'timeout'],
  ['javascript', 'await bx.python.spin()', { wallTimeMs: 300 }, 'timeout'],
  ['javascript', 'await bx.python.crash()', {}, 'sandbox_crashed'],
  ['python', 'bx.javascript.never()', {}, 'timeout'],
  ['python', 'bx.javascript.hog()', {}, 'out_of_memory'],
  ['python', 'while True: bx.javascript.say("x" * 4_000_000)', {}, 'output_limit'],
])('stops the cell at a limit, in %s: %s', async (language, code, options, reason) => {
  const doomed = await Session.open();
  const { error } = await doomed.run(language, code, options);
  expect([error?.code, doomed.sandbox.alive]).toEqual([reason, false]);
});
