import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Execution } from './sandbox.js';
import { RealSandboxes, type TestSession } from '../../../test/support/real-sandboxes.js';

const sandboxes = new RealSandboxes();

const PRELUDE = `import base64, hashlib, io, pathlib, threading, time, numpy as np, pandas as pd
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
rows = [{"id": n, "vendor": f"V{n * 7 % 30}", "region": f"R{n % 5}"} for n in range(300)]
df = pd.DataFrame(rows)
fetch = lambda n: bx.erp.get_order(id=n)["id"]
digest = lambda path: hashlib.sha256(pathlib.Path(path).read_bytes()).hexdigest()
`;

const THREADS = {
  'the order of completion': `with ThreadPoolExecutor(8) as pool:
    done = [f.result() for f in as_completed([pool.submit(fetch, n) for n in range(24)])]
done`,
  'sets of futures': `with ThreadPoolExecutor(8) as pool: futures = [pool.submit(fetch, n) for n in range(16)]
[f.result() for f in [*as_completed(futures), *wait(futures).done]]`,
  'a shared list, random numbers and the clock': `import random
log = []
def work(n):
    for step in range(3): log.append([fetch(n), random.random(), time.time(), threading.current_thread().name])
threads = [threading.Thread(target=work, args=[n]) for n in range(5)]
[t.start() for t in threads]; [t.join() for t in threads]; log`,
  'identical calls': `with ThreadPoolExecutor(16) as pool: tickets = list(pool.map(lambda _: bx.erp.next_ticket()["ticket"], range(64)))
tickets`,
  'queues and timeouts': `import queue
results, log = queue.Queue(), []
for n in range(6): threading.Timer(n / 500, lambda n: results.put(fetch(n)), [n]).start()
while len([n for n in log if n is not None]) < 6:
    try: log.append(results.get(timeout=0.002))
    except queue.Empty: log.append(None)
log`,
  'a loop that never waits': `with ThreadPoolExecutor(1) as pool:
    future, laps = pool.submit(fetch, 1), 0
    while not future.done(): laps += 1
laps`,
  asyncio: `import asyncio
async def one(n): await asyncio.sleep(n % 3 / 500); return await asyncio.to_thread(fetch, n)
async def main(): return [await next_one for next_one in asyncio.as_completed([one(n) for n in range(12)])]
asyncio.run(main())`,
};

const TIME_AND_CHANCE = {
  "numpy's now": `[str(np.datetime64("now")), str(np.array(["now"], dtype="M8[s]")), str(np.datetime64("today"))]`,
  "SQLite's now and random": `import sqlite3
sqlite3.connect(":memory:").execute("select julianday('now'), current_timestamp, random(), hex(randomblob(4))").fetchall()`,
  'processor time': `sorted(range(200_000), key=str); [time.process_time(), time.thread_time_ns()]`,
  uuid1: 'import uuid; [str(uuid.uuid1()), str(uuid.uuid1())]',
  logging: `import logging, sys
logging.basicConfig(stream=sys.stdout, format="%(asctime)s %(message)s"); logging.warning("late")`,
  'scipy and pandas samples': `import scipy.stats, scipy.sparse.linalg, scipy.cluster.vq
points = np.random.default_rng().random((30, 30))
[scipy.stats.norm.rvs(), df.sample(3).id.tolist(), scipy.cluster.vq.kmeans2(points, 3, minit="points")[1], scipy.sparse.linalg.svds(points, 1)[0]]`,
};

const FILES = {
  workbooks: `import openpyxl, xlsxwriter
book = openpyxl.Workbook(); book.active.append([1]); book.save("a.xlsx")
df.to_excel("b.xlsx"); df.to_excel("c.xlsx", engine="openpyxl"); bx.save(df, "d.xlsx")
[digest(f"{name}.xlsx") for name in "abcd"]`,
  archives: `import gzip, shutil, zipfile
pathlib.Path("out/deep").mkdir(parents=True); df.to_csv("out/deep/a.csv"); df.to_csv("a.csv.gz"); df.to_csv("a.zip")
with zipfile.ZipFile("b.zip", "w") as archive: archive.write("a.zip"); archive.writestr("b", "b")
made = [shutil.make_archive("c", kind, "out") for kind in ("zip", "gztar")]
[pathlib.Path("b.zip").stat().st_ctime, *map(digest, ["a.csv.gz", "a.zip", "b.zip", *made])]`,
  'PDFs and pictures': `import matplotlib.pyplot as plt, PIL.Image
plt.scatter([1, 2], [3, 4]); plt.bar([1], [2], hatch="/"); plt.title("Sales")
names = ["a.pdf", "a.svg", "a.png", "a.eps"]; [plt.savefig(name) for name in names]; plt.close()
PIL.Image.new("RGB", (2, 2)).save("b.pdf"); [digest(name) for name in [*names, "b.pdf"]]`,
};

const ORDER = {
  'sets that hold NaN': `gaps = df.id.where(df.id % 7 > 0).head(50)
str([set(gaps), set(gaps.values), set(df.vendor.where(df.id > 0)), {*range(20), float("nan")}, {(n, np.nan) for n in range(9)}])`,
  'sets of threads': `[thread.name for thread in {threading.Thread() for _ in range(20)}]`,
  'sets of objects': `class Line:
    def __init__(self, n): self.n = n
class Slim:
    __slots__ = ["n"]; __init__ = Line.__init__
[line.n for line in {kind(n) for n in range(3000) for kind in (Line, Slim)}]`,
  polars: `import polars as pl
table = pl.DataFrame(rows); counts = table.lazy().group_by("vendor").len()
[frame.rows() for frame in [
    table["vendor"].value_counts(), table.select(pl.col("vendor").value_counts()), table.sample(5),
    table.select(pl.col("vendor").mode()), table["vendor"].mode().to_frame(),
    counts.sort("len").collect(), counts.top_k(5, by="len").collect(),
    table.lazy().unique("vendor").sort("region").collect(),
    table.select(pl.col("id").shuffle().over("region")),
    table.filter(pl.int_range(pl.len()).shuffle().over("region") < 2),
    table.sql("select vendor, count(*) n from self group by vendor"),
    table.sql("select vendor, count(*) n from self group by vendor order by n desc limit 4 -- top"),
    table.sql("select vendor from self union select region from self"),
    table.sql("select a.id, b.id as other from self a full join self b on a.id = b.id * 9"),
    table.sql("with top as (select vendor, count(*) n from self group by vendor order by n limit 3) select * from top"),
    table.sql("select now() as a, current_time as b, current_date as c from self limit 1"),
    table.group_by("vendor", maintain_order=False).len(), table.head(2).update(table.tail(9), on="id", how="full"),
]]`,
};

const CASES = Object.entries({ ...THREADS, ...TIME_AND_CHANCE, ...FILES, ...ORDER });
const MOVE_ADDRESSES = `from random import Random
chance = Random(1)
litter = [bytes(chance.randrange(400)) for _ in range(50_000)] + [chance.random() for _ in range(9999)]
litter = chance.sample(litter, 30_000)`;
/** Zips keep times to two seconds. */
const COARSEST_CLOCK_MS = 2000;

/** Replies overtake each other at random. Tickets are numbered in the order of the requests. */
async function withErp(session: TestSession) {
  let tickets = 0;
  await session.serve(async ({ params }) => {
    const result = { ...(params as object), ticket: ++tickets };
    return sleep(Math.random() * 15, result);
  });
  return session;
}

describe('a replay in another process, at a later time, repeats', () => {
  const originals = new Map<string, Execution>();

  beforeAll(async () => {
    for (const [name, code] of CASES) {
      const session = await withErp(await sandboxes.open());
      await session.valueOf('1', { seed: 'first' });
      originals.set(name, await session.run(PRELUDE + code, { seed: name }));
      await session.sandbox.destroy();
    }
    await sleep(COARSEST_CLOCK_MS);
  });

  it.each(CASES)('%s', async (name, code) => {
    const { clock, stdout, value, error, valueText } = originals.get(name)!;
    expect(error).toBeUndefined();
    const session = await withErp(await sandboxes.openElsewhere());
    await session.valueOf(MOVE_ADDRESSES, { seed: 'first' });
    expect(await session.run(PRELUDE + code, { seed: name, clock })).toMatchObject({
      stdout,
      value,
      valueText,
    });
  });
});

describe('what is recorded is still true:', () => {
  it.each([
    [
      'the time',
      `import os, sqlite3
open("a", "w").close()
sql = sqlite3.connect(":memory:").execute("select strftime('%s')").fetchone()[0]
all(abs(time.time() - int(t)) < 30 for t in [sql, np.datetime64("now").astype(int), os.path.getmtime("a")])`,
    ],
    [
      'equal numbers are one key, and each NaN its own',
      `nans = [float("nan") for _ in range(50_000)]; held = set(nans)
[{float("nan")} for _ in range(200_000)]
len({1, 1.0, np.float64(1)}) == 1 and len(held) == 50_000 and all(nan in held for nan in nans)`,
    ],
    [
      "a class's own equality",
      `import dataclasses, enum
class Mixin: pass
class Code(Mixin, str): pass
@dataclasses.dataclass(frozen=True)
class Key: n: int
len({Code("a"), "a", Key(1), Key(1)}) == 2`,
    ],
    [
      "an SQL query's own order and limit",
      `import polars as pl
query = "select region, sum(id) as \\"limit\\" from (select * from self limit 10) t group by region order by 2 desc limit 2;"
pl.DataFrame(rows).sql(query).rows() == [("R4", 13), ("R3", 11)]`,
    ],
    [
      'the order that an SQL query takes from its source',
      `import polars as pl
ids = lambda query: pl.DataFrame(rows).reverse().sql(query)["id"].to_list()
[ids("with t as (select region, sum(id) id from self group by region order by id desc) select * from t limit 2"),
 ids("select * except (region) from self limit 2"),
 ids("select id from self where region in (select region from self group by region) limit 2")] == [[9090, 9030], [299, 298], [299, 298]]`,
    ],
    [
      'a file of SQLite takes one writer at a time',
      `import shutil, sqlite3
a, b = (sqlite3.connect("a.db", timeout=0) for _ in range(2))
df.to_sql("orders", a); a.execute("delete from orders where id > 4")
try: b.execute("delete from orders")
except sqlite3.OperationalError as error: refusal = str(error)
b.rollback(); a.commit(); shutil.copy2("a.db", "b.db")
(refusal, *sqlite3.connect("b.db").execute("select count(*) from orders")) == ("database is locked", (5,))`,
    ],
  ])('%s', async (_name, code) => {
    expect(await (await sandboxes.open()).valueOf(PRELUDE + code)).toBe(true);
  });
});

describe('threads that take turns', () => {
  it('still make their calls at once', async () => {
    const session = await sandboxes.open();
    const allAsked = Promise.withResolvers<void>();
    let asked = 0;
    await session.serve(async () => {
      if (++asked === 8) allAsked.resolve();
      return allAsked.promise.then(() => ({ id: 1 }));
    });
    const code = `${PRELUDE}sum(ThreadPoolExecutor(8).map(fetch, range(8)))`;
    expect(await session.valueOf(code)).toBe(8);
  });

  it('go on past one that blocks on a pipe, and last into later cells', async () => {
    const session = await sandboxes.open(`${PRELUDE}import os
pool = ThreadPoolExecutor(2); reader, writer = os.pipe()
reading = pool.submit(os.read, reader, 2); os.write(writer, b"hi"); reading.result()`);
    expect(
      await session.valueOf('[reading.result().decode(), pool.submit(abs, -1).result()]'),
    ).toEqual(['hi', 1]);
  });
});
