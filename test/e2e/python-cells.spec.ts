import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { keysFor, Stack } from '../support/stack.js';

let stack: Stack;
let session: Awaited<ReturnType<Stack['session']>>;
const exec = (code: string) => session.exec(code);

const FILE = { type: 'string', format: 'binary' };
const FORM = {
  type: 'object',
  properties: { file: FILE, day: { type: 'string', format: 'date' } },
};
const ARCHIVE_API = {
  openapi: '3.0.3',
  info: { title: 'Archive', version: '1' },
  paths: {
    '/files': {
      get: {
        operationId: 'download',
        responses: { 200: { description: '', content: { 'application/zip': { schema: FILE } } } },
      },
      post: {
        operationId: 'upload',
        requestBody: { content: { 'multipart/form-data': { schema: FORM } } },
        responses: { 200: { description: '' } },
      },
    },
  },
};
let archive: Awaited<ReturnType<typeof serve>>;

beforeAll(async () => {
  archive = await serve(({ method, url }, response) => {
    if (url.pathname === '/openapi.json') return ARCHIVE_API;
    if (method === 'POST') return {};
    response.setHeader('content-type', 'application/zip');
    response.setHeader('content-disposition', 'attachment; filename="march.zip"');
    return 'PK 北京';
  });
  stack = await Stack.start({
    tenants: {
      acme: {
        keys: keysFor({ ana: ['clerk'] }),
        connectors: { archive: { openapi: `${archive.url}/openapi.json`, baseUrl: archive.url } },
        roles: { clerk: { read: ['archive.*'], writeUnattended: ['archive.*'] } },
        agents: {
          plain: { limits: { timeoutMs: 60_000 } },
          hurried: { limits: { timeoutMs: 1000 } },
          forgetful: { state: 'call' },
          custom: { scanner: { imports: ['os'], denyImports: ['re', 'sys'], allow: ['eval'] } },
          unscanned: { scanner: false },
        },
      },
    },
  });
  session = await stack.session('ana', 'plain');
});

describe('ordinary code', () => {
  it.each([
    ['cost_ratio = 1; print("eval(os) position")', 'eval(os) position'],
    ['if __name__ == "__main__": print("go")', 'go'],
    ['import re; print(re.compile("a+").match("aab").group())', 'aa'],
    [
      'import pandas as pd; df = pd.DataFrame({"a": [1, 2]}); print(df.eval("a * 2").sum(), len(df.query("a > 1")))',
      '6 1',
    ],
    [
      'class A:\n  def __init__(self):\n    super().__init__()\n    self.qty = 3\nprint(getattr(A(), "qty"), A().__class__.__name__, A().__dict__)',
      "3 A {'qty': 3}",
    ],
    ['try: 1 / 0\nexcept Exception as e: print(type(e).__name__)', 'ZeroDivisionError'],
    [
      'from __future__ import annotations\nfrom dataclasses import dataclass\n@dataclass\nclass Row:\n  qty: int\nprint(Row(2))',
      'Row(qty=2)',
    ],
    ['import pandas as pd, uuid; print(pd.Series([2,3]).sum(), len(str(uuid.uuid4())))', '5 36'],
    ['def share(locals, total): return locals / total\nprint(share(1, 4))', '0.25'],
    ['from re import compile\nprint(compile("a").pattern)', 'a'],
    [
      'from os import path; from urllib.parse import quote; print(path.basename("a/b"), quote("é"))',
      'b %C3%A9',
    ],
    [
      'from zoneinfo import ZoneInfo; from datetime import datetime; print(datetime(2026, 1, 1, tzinfo=ZoneInfo("Asia/Shanghai")).utcoffset())',
      '8:00:00',
    ],
    [
      'import polars as pl; print(pl.DataFrame({"k": [1, 1], "v": [2, 3]}).lazy().group_by("k").sum().collect()["v"][0])',
      '5',
    ],
    [
      'import polars as pl; pl.DataFrame({"v": [7]}).write_parquet("t.parquet"); print(pl.read_parquet("t.parquet").item())',
      '7',
    ],
    [
      'from scipy import stats, optimize, linalg, fft, signal, sparse; print(stats.norm.cdf(0), round(optimize.brentq(lambda x: x - 2, 0, 5)), linalg.det([[2, 0], [0, 2]]))',
      '0.5 2 4.0',
    ],
    [
      'from concurrent.futures import ThreadPoolExecutor\nwith ThreadPoolExecutor(4) as pool: print(sum(pool.map(abs, [-1, -2])))',
      '3',
    ],
    [
      'import glob, pickle, shutil, threading\nwith open("a.pkl", "wb") as f: pickle.dump(1, f)\nt = threading.Thread(target=shutil.copy, args=("a.pkl", "b.pkl")); t.start(); t.join(); print(sorted(glob.glob("*.pkl")))',
      "['a.pkl', 'b.pkl']",
    ],
    ...['":memory:"', '"file:name.db?nolock=1", uri=True'].map((target) => [
      `import sqlite3, pandas as pd; db = sqlite3.connect(${target}); pd.DataFrame({"v": [2, 3]}).to_sql("t", db); print(db.execute("select sum(v) from t").fetchone()); db.close()`,
      '(5,)',
    ]),
    ['import pandas as pd; print(pd.DataFrame({"v": [7]}).to_markdown().split()[-2])', '7'],
    [
      'import pandas as pd, polars as pl; df = pd.DataFrame({"k": ["a", None]}); print(pl.DataFrame(df.astype(object).where(df.notna(), None).to_dict("list")).to_dicts())',
      "[{'k': 'a'}, {'k': None}]",
    ],
    ['x = 1\r\nprint(x)\r\n', '1'],
    ['print("done"); exit()\nprint("not reached")', 'done'],
  ])('runs %j', async (code, printed) => {
    const cell = await exec(code);
    expect(cell.error).toBeUndefined();
    expect(cell).toMatchObject({ status: 'succeeded', stdout: `${printed}\n`, stderr: '' });
  });

  it('draws one image with real glyphs and no warning', async () => {
    const draw = (label: string) =>
      exec(
        `import matplotlib.pyplot as plt\nplt.bar(["${label}", "東京"], [3, -1]); plt.title("图", weight="bold"); plt.show()`,
      );
    const [beijing, shanghai] = [await draw('北京'), await draw('上海')];
    expect(beijing).toMatchObject({
      status: 'succeeded',
      stderr: '',
      artifacts: [{ mediaType: 'image/png' }],
    });

    const [first, second] = await Promise.all(
      [beijing, shanghai].map((cell) => stack.as('ana').artifact(cell.artifacts[0]!.id)),
    );
    expect(first!.toString('latin1', 1, 4)).toBe('PNG');
    // Missing glyphs would be the same two boxes in both.
    expect(first!.equals(second!)).toBe(false);
  });

  it('draws Chinese whatever the style or font, and keeps each figure once', async () => {
    const { artifacts, stderr } = await exec(`import matplotlib.pyplot as plt
plt.style.use("default")
plt.bar(["北京"], [1]); plt.title("销量"); plt.tight_layout()
for name in ("a.png", "a.svg", "a.html"): bx.save(plt, name)
plt.rcParams["font.sans-serif"] = ["SimHei"]
plt.figure(); plt.bar(["上海"], [-1])`);
    expect(stderr).toBe('');
    expect(artifacts).toMatchObject([
      { name: 'a.png', mediaType: 'image/png', summary: 'a chart: 销量' },
      { name: 'a.svg', mediaType: 'image/svg+xml' },
      { name: 'a.html', mediaType: 'text/html' },
      { name: 'figure-1.png', summary: 'a chart: untitled' },
    ]);
    expect((await stack.as('ana').artifact(artifacts[1]!.id)).toString()).toContain('NotoSansCJK');
  });

  it("downloads a file, and uploads it with a date of pandas'", async () => {
    const cell = await exec(`import pandas as pd
file = bx.archive.download()
bx.archive.upload(file=file, day=pd.Timestamp("2026-03-09"))
[file.name, file.media_type, file.text()]`);
    expect(cell.error ?? cell.value).toEqual(['march.zip', 'application/zip', 'PK 北京']);
    const { body } = archive.requests.at(-1)!;
    expect(body).toMatch(/filename="march.zip"\r\n.*application\/zip\r\n\r\nPK 北京\r\n/);
    expect(body).toContain('name="day"\r\n\r\n2026-03-09\r\n');
  });

  it('gives each session its own random numbers', async () => {
    const code = 'import random, numpy as np; [random.random(), float(np.random.rand())]';
    const draw = async () =>
      (await (await stack.session('ana', 'plain')).exec(code)).value as number[];
    expect(new Set([...(await draw()), ...(await draw())]).size).toBe(4);
  });
});

describe('the value of a cell', () => {
  it.each([
    [
      'pd.DataFrame({"m": [1.5, float("nan"), float("inf"), pd.NA]})',
      '[{"m":1.5},{"m":null},{"m":"Infinity"},{"m":null}]',
    ],
    ['pd.DataFrame({"k": ["a", "a"], "v": [1, 2]}).groupby("k").sum()', '[{"k":"a","v":3}]'],
    ['pd.Series([1, 2], index=["a", "b"])', '{"a":1,"b":2}'],
    [
      '[2**64 + 1, np.int64(3), np.bool_(True), Decimal("1.10"), 2.0]',
      '[18446744073709551617,3,true,"1.10",2.0]',
    ],
    [
      '[pd.Timestamp("2026-03-09 10:00"), pd.Timestamp("2026-03-09").date(), pd.NaT]',
      '["2026-03-09T10:00:00","2026-03-09",null]',
    ],
    ['{1: "a", "1": "b"}', '[[1,"a"],["1","b"]]'],
    ['np.arange(4).reshape(2, 2)', '[[0,1],[2,3]]'],
    ['loop = []; loop.append(loop); loop', '["[circular]"]'],
    ['"a\\0b\\ud800"', '"a\\u0000b\\ud800"'],
    ['pd.Series({2023: 5, 2024: 7})', '{"2023":5,"2024":7}'],
    ['pd.Series([5, 7])', '[5,7]'],
    ['pd.DataFrame({"v": [3, 1, 2]}).query("v > 1").sort_values("v")', '[{"v":2},{"v":3}]'],
    ['import datetime; datetime.timedelta.max', '"P999999999DT86399.999999S"'],
    ['[np.timedelta64(1, "M"), np.timedelta64(90, "s")]', '["P1M","P0DT0H1M30S"]'],
    ['10**200_000', '"[value cut: printing this int raised ValueError]"'],
    ['x = 1', 'null'],
  ])('%s', async (code, json) => {
    const cell = await exec(
      `import pandas as pd, numpy as np; from decimal import Decimal\n${code}`,
    );
    expect(cell).toMatchObject({ status: 'succeeded', stderr: '' });
    expect(JSON.stringify(cell.value)).toBe(json);
  });

  it('keeps every digit of a very long integer', async () => {
    const cell = await exec('from math import factorial; factorial(2000)');
    expect(JSON.stringify(cell.value)).toMatch(/^331627\d{5730}$/);
  });

  it('says that a very large value was cut', async () => {
    const cell = await exec('import numpy as np; np.zeros(5_000_000)');
    expect(cell.value).toMatch(/\[value cut: /);
  });
});

describe('output', () => {
  it('is cut between characters, and marked as cut', async () => {
    const { stdout } = await exec('print("ж😀" * 500_000)');
    expect(stdout).toMatch(/^[ж😀]+\n\[… \d+ bytes cut …\]\n[ж😀]+\n$/u);
    expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(1_000_000);
  });

  it('keeps its head and tail, and accounts for every byte', async () => {
    const { stdout, status } = await exec('for i in range(500000): print("row", i)');
    const [notice, missing] = /\n\[… (\d+) bytes cut …\]\n/.exec(stdout)!;
    expect(status).toBe('succeeded');
    expect(stdout).toMatch(/^row 0\n.*row 499999\n$/s);
    expect(stdout.length - notice.length + Number(missing)).toBe(5_388_890);
  });

  it('survives NUL, a last line with no break, and warnings', async () => {
    const cell = await exec('import warnings; warnings.warn("careful"); print("a\\0b", end="")');
    expect(cell.stdout).toBe('a\0b');
    expect(cell.stderr).toContain('UserWarning: careful');
  });
});

describe('feedback for a repair', () => {
  const frame =
    'import pandas as pd, numpy as np\ndf = pd.DataFrame({"order_id": [1, 2], "margin_rate": [0.1, None]})\n';

  it("shows the user's frames and none of ours", async () => {
    const cell = await exec('print("loaded")\ndef first(r): return r[0]\nfirst([])');
    expect(cell).toMatchObject({
      status: 'failed',
      stdout: 'loaded\n',
      error: { code: 'runtime_error', line: 2 },
    });
    expect(cell.error!.traceback!.replace(/cell \d+/g, 'cell')).toBe(
      [
        'Traceback (most recent call last):',
        '  File "<cell>", line 3, in <module>',
        '    first([])',
        '  File "<cell>", line 2, in first',
        '    def first(r): return r[0]',
        'IndexError: list index out of range',
      ].join('\n'),
    );
  });

  it.each(['plain', 'unscanned'])(
    'points at a syntax error, and runs nothing (%s)',
    async (agent) => {
      const cell = await (
        await stack.session('ana', agent)
      ).exec('print("early")\nif True\n    pass');
      expect(cell).toMatchObject({ stdout: '', error: { code: 'syntax_error', line: 2 } });
      expect(cell.error!.traceback).toBe(
        '    1 | print("early")\n>   2 | if True\n      |        ^\n    3 |     pass',
      );
    },
  );

  it.each([
    [
      'df["margin"]',
      "df has the columns: 'order_id', 'margin_rate'.",
      "'margin_rate' instead of 'margin'",
    ],
    [
      'df.margin_rat',
      "df has the columns: 'order_id', 'margin_rate'.",
      "'margin_rate' instead of 'margin_rat'",
    ],
    [
      'df[["order_id", "MarginRate"]]',
      'df has the columns',
      "'margin_rate' instead of 'MarginRate'",
    ],
    ['df.groupby("order").size()', 'df has the columns', "'order_id' instead of 'order'"],
    [
      'rows = [{"amount": 1}]\n[r["amont"] for r in rows]',
      "'amount'",
      "'amount' instead of 'amont'",
    ],
    [
      'import polars as pl\nt = pl.DataFrame({"amount": [1]})\nt.select("amont")',
      't has the columns',
      "'amount' instead of 'amont'",
    ],
    [
      'rows = [{"amount": 1}]\nrows["amount"]',
      'rows is a list of 1 dicts',
      'rows = pd.DataFrame(rows)',
    ],
    ['(lambda: [{"amount": 1}])().head()', 'The value is a list', 'pd.DataFrame(...)'],
    ['rows = [{"amount": 1}]\nrows.frame()', 'import pandas as pd; rows = pd.DataFrame(rows)', ''],
    ['row = {"amount": 1}\nrow.frame()', 'row is one record', ''],
    [
      'import datetime as d\npd.to_datetime(pd.Series(["2026"])) < d.date.today()',
      'Wrap the date',
      '',
    ],
    ['df.frame()', 'df is already a DataFrame', ''],
    ['import datetime\npd.Series(["2026-01-01"]) < datetime.date.today()', 'pd.to_datetime(', ''],
    ['pd.Series(["2026-01-01"]) < pd.Timestamp("2026-02-01")', 'pd.to_datetime(', ''],
    ['[row["order_id"] for row in df]', 'df is a DataFrame', 'df.to_dict("records")'],
    [
      'a, b = np.ones(3), np.ones((2, 2))\na + b',
      'a: ndarray of float64, shape (3,)',
      'b: ndarray of float64, shape (2, 2)',
    ],
    ['df["margin_rate"].astype(int)', 'df: DataFrame, shape (2, 2)', 'nulls: margin_rate=1'],
    ['df.query("margin_rat > 1")', 'df has the columns', "'margin_rate' instead of 'margin_rat'"],
    ['math.pi', 'Add `import math`', ''],
  ])('gives the facts for %j', async (code, ...facts) => {
    const hints = (await exec(frame + code)).error!.hints!.join('\n');
    for (const fact of facts) expect(hints).toContain(fact);
  });

  it.each([
    ['a loop', 'total = 0\nwhile True: total += 1', 'while True: total += 1'],
    ['one long native call', 'n = 10**12\nsum(range(n))', 'sum(range(n))'],
  ])('names the line that was running in %s, and keeps its output', async (_name, code, source) => {
    const cell = await (await stack.session('ana', 'hurried')).exec(`print("started")\n${code}`);
    expect(cell).toMatchObject({ stdout: 'started\n', error: { code: 'timeout', line: 3 } });
    expect(cell.error!.traceback).toContain(source);
    expect(cell.error!.hints![0]).toMatch(/^Vectorise/);
  });
});

describe('the scanner', () => {
  it.each([
    ...['subprocess', 'socket', 'ctypes', 'importlib'].map((name) => [
      `import ${name}`,
      `importing ${name} is not allowed (rule: imports)`,
    ]),
    ['from os import system', 'importing os.system is not allowed (rule: imports)'],
    ...['eval', 'exec', 'compile', '__import__', 'globals', 'locals'].map((name) => [
      `alias = ${name}`,
      `${name} is not allowed (rule: dynamic-code)`,
    ]),
    ['().__class__.__base__', '__base__ is not allowed (rule: reflection)'],
    ['getattr(print, "__self__")', '__self__ is not allowed (rule: reflection)'],
    ['f"{(lambda: 0).__globals__}"', '__globals__ is not allowed (rule: reflection)'],
  ])('refuses %j before anything runs', async (code, reason) => {
    const cell = await exec(`print("early")\n${code}`);
    expect(cell).toMatchObject({
      stdout: '',
      error: { code: 'scan_rejected', line: 2, message: `Line 2: ${reason}` },
    });
  });

  it('follows the rules of each agent', async () => {
    const custom = await stack.session('ana', 'custom');
    expect((await custom.exec('import os; os.environ; eval("6 * 7")')).value).toBe(42);
    expect((await custom.exec('import re')).error?.code).toBe('scan_rejected');
    expect((await custom.exec('import sys')).error?.code).toBe('scan_rejected');
  });

  it.each([['('.repeat(50_000)], [`1${'+1'.repeat(49_000)}`], ['a\0b'], ['"\ud800"']])(
    'answers code that the parser cannot take with a syntax error (%#)',
    async (code) => {
      expect((await exec(code)).error?.code).toBe('syntax_error');
      expect((await exec('1')).value).toBe(1);
    },
  );
});

describe('a session', () => {
  it('keeps what a failing cell had set, and shares nothing with another', async () => {
    await exec('kept = 41\n1 / 0');
    expect((await exec('kept + 1')).value).toBe(42);
    const other = await stack.session('ana', 'plain');
    expect((await other.exec('kept')).error?.message).toBe("NameError: name 'kept' is not defined");
  });

  it('says what became of the variables after a hopeless allocation', async () => {
    const { error } = await exec('import numpy as np; before = 1\nnp.ones((20000, 20000))');
    expect(error).toMatchObject({
      code: 'out_of_memory',
      message: expect.stringContaining('variables are kept'),
    });
    expect((await exec('print(before)')).stdout).toBe('1\n');
  });

  it('runs cells in the order they were posted', async () => {
    await exec('order = []');
    for (let n = 0; n < 10; n++) {
      await stack.http('ana', `POST /v1/sessions/${session.id}/cells?wait=false`, {
        code: `order.append(${n})`,
      });
    }
    expect((await exec('order')).value).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  });

  it('serves many sessions at once', async () => {
    const numbers = Array.from({ length: 24 }, (_, n) => n);
    const square = async (n: number) => {
      const own = await stack.session('ana', 'plain');
      await own.exec(`n = ${n}`);
      return (await own.exec('n * n')).value;
    };
    expect(await Promise.all(numbers.map(square))).toEqual(numbers.map((n) => n * n));
  });

  it('forgets after each cell with state: call', async () => {
    const forgetful = await stack.session('ana', 'forgetful');
    await forgetful.exec('x = 1');
    expect(await forgetful.exec('x')).toMatchObject({
      notices: [],
      error: { code: 'runtime_error' },
    });
  });

  it('stops its running and queued cells when it is ended', async () => {
    const { id } = await stack.session('ana', 'plain');
    const post = async (code: string) =>
      (await stack.http('ana', `POST /v1/sessions/${id}/cells?wait=false`, { code })).json.id;
    const statusOf = async (cell: string) =>
      (await stack.http('ana', `GET /v1/cells/${cell}`)).json.status;
    const [running, queued] = [await post('import time; time.sleep(600)'), await post('1')];
    await eventually(async () => (await statusOf(running)) === 'running');

    await stack.as('ana').endSession(id);
    await eventually(async () => (await statusOf(running)) !== 'running');
    expect([await statusOf(running), await statusOf(queued)]).toEqual(['cancelled', 'cancelled']);
    await expect(stack.as('ana').execute(id, '1')).rejects.toMatchObject({ code: 'session_ended' });
  });

  it('has its sandbox released when idle, and comes back as it was', async () => {
    const brief = await Stack.start({
      sandbox: { idleMs: 200 },
      tenants: { acme: { keys: keysFor({ ana: [] }), agents: { plain: {} } } },
    });
    const idle = await brief.session('ana', 'plain');
    await idle.exec('x = 1');
    await eventually(
      async () => (await brief.sql('SELECT FROM sessions WHERE worker_id IS NULL')).length,
    );

    expect(await idle.exec('x')).toMatchObject({ value: 1, notices: [] });
  });
});
