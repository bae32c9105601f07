import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Json } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { RealSandboxes } from '../../../../test/support/real-sandboxes.js';

const sandboxes = new RealSandboxes();

it('names the engine by its format, Python and libraries', () => {
  expect(sandboxes.driver.engine).toMatch(/^snapshot-3 python-3\..* cloudpickle-\d.* pandas-\d/);
});

describe('two restores keep', () => {
  it.each<[string, string, string, Json]>([
    ['aliases', 'a = [1]; b = {"a": a}; a.append(a)', '[b["a"] is a, a[1] is a]', [true, true]],
    [
      'DataFrames, whose shared columns are still copied on writing',
      `import pandas as pd
df = pd.DataFrame({"k": ["a", "b"], "n": [1, 2], "m": pd.array([1, None]), "t": pd.to_datetime(["2024-01-01"] * 2)})
same, k, m, shallow = df, df["k"], df["m"], df.copy(deep=False)`,
      `k.iloc[0] = "z"; m.iloc[0] = 7; shallow.loc[0, "n"] = 9; df.loc[1, "n"] = 5
[same is df, list(df.k), df.n.tolist(), int(df.m[0]), df.t[0].year]`,
      [true, ['a', 'b'], [1, 5], 1, 2024],
    ],
    [
      'polars frames',
      'import polars as pl; df = pl.DataFrame({"n": [1, 2]}); lazy = df.lazy().sum()',
      '[df["n"].to_list(), lazy.collect().item()]',
      [[1, 2], 3],
    ],
    [
      "numpy's NaN, which is found and counted by identity",
      `import math, numpy as np, pandas as pd
few, names = [np.nan, math.nan, float("nan")], pd.Series(["ä", None] * 10_000)
rows = [{"n": np.nan if n % 2 else float("nan")} for n in range(10_000)]`,
      `[[nan is np.nan for nan in few], few[1] is math.nan, len(set(names)), sum(row["n"] is np.nan for row in rows)]`,
      [[true, false, false], true, 2, 5000],
    ],
    [
      'views of one array',
      `import numpy as np
flat = np.arange(6); grid, back = flat.reshape(2, 3).T, flat[::-2]
days = np.zeros((2, 2), "M8[D]", order="F"); first = days[0]`,
      'back[0] = 9; first[1] = 1; [flat.tolist(), grid.tolist(), str(days[0, 1])]',
      [
        [0, 1, 2, 3, 4, 9],
        [
          [0, 3],
          [1, 4],
          [2, 9],
        ],
        '1970-01-02',
      ],
    ],
    [
      'objects that hash by a field, and hold each other in sets',
      `class Part:
    def __init__(self, code): self.fits, self.code = set(), code
    def __hash__(self): return hash(self.code)
a, b = Part("a"), Part("b"); a.fits.add(b); b.fits.add(a)`,
      '[a in b.fits, b in a.fits, *vars(a)]',
      [true, true, 'fits', 'code'],
    ],
    [
      'a workbook that is still being written',
      'import openpyxl; book = openpyxl.Workbook(); sheet = book.active; sheet.column_dimensions["A"].width = 9',
      `sheet.column_dimensions["B"].width = 3; sheet.row_dimensions[2].height = 5; book.save("a.xlsx")
[int(column.width) for column in openpyxl.load_workbook("a.xlsx").active.column_dimensions.values()]`,
      [9, 3],
    ],
    [
      "libraries' settings",
      `import logging, sys, matplotlib, numpy as np, polars as pl
matplotlib.rcParams["figure.figsize"] = (3, 2); pl.Config.set_tbl_rows(2); np.seterr(divide="raise")
logging.basicConfig(filename="log", level="INFO", format="%(message)s!"); logging.info("a"); sys.setrecursionlimit(2000)`,
      `logging.info("b")
[list(map(int, matplotlib.rcParams["figure.figsize"])), "…" in str(pl.Series([1, 2, 3])), np.geterr()["divide"], open("log").read(), sys.getrecursionlimit()]`,
      [[3, 2], true, 'raise', 'a!\nb!\n', 2000],
    ],
    [
      'dotted imports',
      'import scipy.stats, xml.dom.minidom',
      '[float(scipy.stats.norm.cdf(0)), xml.dom.minidom.parseString("<a/>").firstChild.tagName]',
      [0.5, 'a'],
    ],
    [
      'functions, with the live namespace as their globals',
      'rate = n = 1\nscale = lambda x: x * rate\ndef bump(by=1, *, times=2):\n    global n\n    n += by * times',
      'rate = 2; bump(); [scale(4), n]',
      [8, 3],
    ],
    [
      'closures that share a variable, or call themselves',
      `def make():
    count = 0
    def add(n):
        nonlocal count
        count += 1
        if n: add(n - 1)
    return add, lambda: count
add, read = make(); add(0)`,
      'add(2); read()',
      4,
    ],
    [
      'decorated functions',
      `import contextlib, functools
@functools.cache
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
@contextlib.contextmanager
def given(): yield fib(50)
@functools.singledispatch
def half(x): return None
half.register(int, lambda x: x // 2); half(1)`,
      'with given() as number: pass\nhalf(number)',
      6293134512,
    ],
    [
      'classes and their instances',
      `import abc, collections, enum, typing
Id = typing.NewType("Id", int)
class Base(abc.ABC):
    @abc.abstractmethod
    def size(self) -> Id: return 1
class Box(Base):
    __slots__ = ("n",)
    def size(self): return super().size() + self.n
    @property
    def double(self): return self.n * factor
class Colour(enum.Enum): RED = 1
class Refused(Exception):
    def __init__(self, a, b): super().__init__(f"{a}/{b}")
class Wrapper:
    def __init__(self, inner): self.inner = inner
    def __getattr__(self, name): return getattr(self.inner, name)
class Rows(list): pass
Pair = collections.namedtuple("Pair", "a b")
box = Box(); box.n = 2
red, refused, pair, wrapped, rows = Colour.RED, Refused(1, 2), Pair(1, 2), Wrapper("a"), Rows([1])`,
      `factor = 5
[type(box) is Box, box.size(), box.double, red is Colour.RED, str(refused), pair.b, wrapped.upper(), rows[0]]`,
      [true, 3, 10, true, '1/2', 2, 'A', 1],
    ],
    [
      'dataclasses',
      `from dataclasses import *
@dataclass(frozen=True)
class Order:
    id: int
    lines: list = field(default_factory=list)
order = Order(1, [2])`,
      '[asdict(replace(order, id=3)), repr(Order(4)), fields(Order)[0].default is MISSING]',
      [{ id: 3, lines: [2] }, 'Order(id=4, lines=[])', true],
    ],
    [
      'operations and errors of bx',
      'erp = bx.erp; get = erp.get_orders; error = bx.Error("denied", "No", 403)',
      '[repr(get) == repr(erp.get_orders), error.status]',
      [true, 403],
    ],
    [
      'files, folders and the working directory',
      `import os
os.makedirs("out/empty"); os.chdir("out")
with open("a.txt", "w") as f: f.write("hello")
os.symlink("a.txt", "soft"); os.link("a.txt", "hard"); os.chmod("a.txt", 0o400)
listing = os.listdir()`,
      `[os.getcwd(), os.listdir() == listing, open("soft").read(), os.stat("hard").st_nlink,
 os.stat(f.name).st_mode & 0o777, f.closed]`,
      ['/tmp/out', true, 'hello', 2, 0o400, true],
    ],
    [
      'the states of the random generators',
      `import random, numpy as np
from random import randint
from numpy.random import rand
random.seed(42); np.random.seed(42)`,
      '[randint(0, 99), random.randint(0, 99), round(rand(), 3), round(np.random.rand(), 3)]',
      [81, 14, 0.375, 0.951],
    ],
    [
      'the decimal context and pandas options',
      `import decimal, pandas as pd
decimal.getcontext().prec = 3
pd.set_option("display.float_format", lambda x: f"<{x}>")`,
      '[str(decimal.Decimal(1) / 3), pd.Series([1.5]).to_string(index=False)]',
      ['0.333', '<1.5>'],
    ],
    [
      'clock functions that were imported by name',
      'from time import time; from datetime import datetime; now = datetime.now; began = time()',
      '[time() > began, type(now()) is datetime]',
      [true, true],
    ],
  ])('%s', async (_name, setUp, check, expected) => {
    const copy = await sandboxes.copy(await sandboxes.copy(await sandboxes.open(setUp)));
    expect(copy.lost).toEqual([]);
    expect(await copy.valueOf(check)).toEqual(expected);
  });

  it("earlier cells' source, for tracebacks", async () => {
    const original = await sandboxes.open('def fail():\n    return 1 / 0');
    const { error } = await (await sandboxes.copy(await sandboxes.copy(original))).run('fail()');
    expect(error?.traceback).toContain('File "<cell 1>", line 2, in fail\n    return 1 / 0');
  });
});

describe('what cannot be kept', () => {
  it('is listed, and does not take the rest with it', async () => {
    const original = await sandboxes.open(`import threading
rows = [1]; gen = (n for n in rows); holder = [rows, gen]; alias = holder
open("a", "w").close(); file = open("a"); thread = threading.Thread()
def first(): return next(gen)`);
    const copy = await sandboxes.copy(original);
    expect(copy.lost).toEqual([
      { name: 'gen', reason: 'it is a generator, which cannot be saved' },
      { name: 'holder', reason: 'it holds a generator, which cannot be saved' },
      { name: 'alias', reason: 'it holds a generator, which cannot be saved' },
      { name: 'file', reason: 'it is an open file, which cannot be saved' },
      { name: 'thread', reason: 'it is a thread, which cannot be saved' },
    ]);
    expect(await copy.valueOf('gen = iter(rows); first()')).toBe(1);
  });

  it('says why it is gone, until it is assigned again', async () => {
    const original = await sandboxes.open('gen = (n for n in [1])');
    const copy = await sandboxes.copy(await sandboxes.copy(original));
    expect((await copy.run('next(gen)')).error?.message).toBe(
      "NameError: name 'gen' was lost when the session was restored: it is a generator, which cannot be saved. Assign it again.",
    );
    await copy.valueOf('gen = 1');
    expect((await copy.run('del gen; gen')).error?.message).toMatch(/'gen' is not defined/);
  });

  it('includes an instance that saves but does not load', async () => {
    const original = await sandboxes.open(`class Point(tuple):
    def __new__(cls, x, y): return super().__new__(cls, (x, y))
point = Point(1, 2); after = 3`);
    const copy = await sandboxes.copy(original);
    expect(copy.lost).toEqual([{ name: 'point', reason: expect.stringContaining('TypeError') }]);
    expect(await copy.valueOf('after')).toBe(3);
  });
});

describe('a snapshot', () => {
  it('leaves the live session as it was', async () => {
    const session = await sandboxes.open(`import itertools, random
class Noisy:
    def __getstate__(self): print("saving", random.random(), end=""); return {}
noisy, gen, items, count = Noisy(), (n for n in [1]), iter([2]), itertools.count(3)
random.seed(42)`);
    expect((await session.snapshot()).result.ok).toBe(true);
    expect(
      await session.run('[next(gen), next(items), next(count), random.randint(0, 99)]'),
    ).toMatchObject({ value: [1, 2, 3, 81], stdout: '', stderr: '' });
  });

  it('streams a large DataFrame, one chunk at a time, without a second copy in memory', async () => {
    const session = await sandboxes.open(
      'import numpy as np, pandas as pd; df = pd.DataFrame(np.ones((1_250_000, 10)), copy=False)',
      180,
    );
    const sizes: number[] = [];
    let writing = 0;
    const { result } = await session.snapshot({
      async write(chunk) {
        expect(++writing).toBe(1);
        sizes.push(chunk.length);
        await yieldTurn();
        writing--;
      },
    });
    expect(result).toEqual({ ok: true, bytes: sizes.reduce((a, b) => a + b), lost: [] });
    expect(Math.max(...sizes)).toBeLessThanOrEqual(4_000_000);
    const copy = await sandboxes.copy(session, 180);
    expect(await copy.valueOf('df.iloc[0, 0] = 2; int(df[0].sum())')).toBe(1_250_001);
  });

  it.each([
    ['a variable', 'big = bytes(2_000_000)'],
    ['a file', 'open("big", "wb").write(bytes(2_000_000))'],
    ['the two together', 'big = bytes(600_000); open("big", "wb").write(big)'],
  ])('is refused when %s is too large, and the session lives on', async (_name, code) => {
    const session = await sandboxes.open(`kept = 1; ${code}`);
    expect((await session.snapshot({ maxBytes: 1_000_000 })).result).toEqual({
      ok: false,
      reason: 'too_large',
      message: "The session's state is over 1,000,000 bytes.",
    });
    expect(await (await sandboxes.copy(session)).valueOf('kept')).toBe(1);
  });

  it('passes on a failure to write, and the session lives on', async () => {
    const session = await sandboxes.open('big = bytes(10_000_000)');
    const write = () => Promise.reject(new Error('disk full'));
    await expect(session.snapshot({ write })).rejects.toThrow('disk full');
    expect(await (await sandboxes.copy(session)).valueOf('len(big)')).toBe(10_000_000);
  });

  it('is given up when pickling hoards memory, and the session lives on', async () => {
    const code = `class Odd:
    def __reduce__(self): return list, ([b"x" * 5_000_000 + bytes(n) for n in range(1000)],)
odd = Odd()`;
    const session = await sandboxes.open(code, 128);
    expect((await session.snapshot()).result).toMatchObject({ ok: false, reason: 'failed' });
    expect(await session.valueOf('type(odd).__name__')).toBe('Odd');
  });

  it.each([
    ['never ends', 'while True: pass', 1000, 'It took more than 1 s.'],
    [
      'sends too much',
      'while True: os.write(6, bytes(65536))',
      60_000,
      'The interpreter exited or broke its protocol.',
    ],
  ])('is stopped when pickling %s', async (_name, body, timeoutMs, message) => {
    const code = `import os\nclass Odd:\n  def __reduce__(self):\n    ${body}\nodd = Odd()`;
    const session = await sandboxes.open(code, 128);
    const { result } = await session.snapshot({ timeoutMs, maxBytes: 1_000_000 });
    expect(result).toEqual({ ok: false, reason: 'failed', message });
    expect(session.sandbox.alive).toBe(false);
  });
});

describe('a restore', () => {
  it.each<[string, (bytes: Buffer) => Buffer[]]>([
    ['cut short', (bytes) => [bytes.subarray(0, -1)]],
    ['too long', (bytes) => [bytes, bytes]],
    ['empty', () => []],
    ['not a snapshot', () => [Buffer.alloc(4_000_000), Buffer.alloc(4_000_000)]],
  ])('refuses bytes that are %s', async (_name, spoil) => {
    const { chunks } = await (await sandboxes.open('a = 1')).snapshot();
    const session = await sandboxes.open();
    expect((await session.restore(spoil(Buffer.concat(chunks)))).ok).toBe(false);
    expect(session.sandbox.alive).toBe(false);
  });

  it('passes on a failure to read', async () => {
    function* chunks() {
      yield Buffer.from([0x80]);
      throw new Error('connection lost');
    }
    await expect((await sandboxes.open()).restore(chunks())).rejects.toThrow('connection lost');
  });

  it('refuses a sandbox that has run a cell', async () => {
    const session = await sandboxes.open('a = 1');
    expect(await session.restore((await session.snapshot()).chunks)).toEqual({
      ok: false,
      message: 'Only a fresh sandbox can be restored.',
    });
  });
});
