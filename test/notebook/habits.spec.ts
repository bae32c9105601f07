import { DEFAULT_IMPORTS } from '@bx/config';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { RealSandboxes, TestSession } from '../support/real-sandboxes.js';

let session: TestSession;
afterAll(() => session.sandbox.destroy());
const sandboxes = new RealSandboxes();

beforeAll(async () => {
  session = new TestSession(await sandboxes.driver.create('acme', { memoryMb: 512 }));
  await session.valueOf(`import asyncio, io, os, sys, pandas as pd
df = pd.DataFrame({"a": [1.25, 2], "b": ["x", "y"]})
async def double(n): await asyncio.sleep(0); return 2 * n
os.makedirs("data/deep"); open("data/a.txt", "w").write("one\\ntwo\\n")`);
});

/** What the model would read. */
async function outcomeOf(code: string) {
  const refusal = await sandboxes.driver.scan('acme', code, {
    imports: [...DEFAULT_IMPORTS],
    allow: [],
  });
  const run = refusal ? undefined : await session.run(code);
  const artifacts = run?.artifacts.map(({ name }) => `[${name}]`) ?? [];
  const shown = [run?.stdout, run?.stderr, run?.valueText, ...artifacts].join('').trim();
  return { shown, error: refusal ?? run?.error };
}

const WORKING: [string, string | RegExp][] = [
  ['import os; sorted(os.listdir(os.path.join(os.getcwd(), "data")))', "['a.txt', 'deep']"],
  ['import os as system; [top for top, _, _ in system.walk("data")]', "['data', 'data/deep']"],
  ['from os import makedirs, path; makedirs("made"); path.isdir("made")', 'True'],
  ['def name(os): return os.upper()\nname("linux")', 'LINUX'],
  ['import sys; print("late", file=sys.stderr); sys.exit(0); print("never")', 'late'],
  ['exit()', ''],
  ['import platform; platform.system()', 'Linux'],
  ['import argparse; argparse.ArgumentParser().parse_args()', 'Namespace()'],
  ['import ast, glob; ast.literal_eval("[1]") + glob.glob("data/*.txt")', "[1, 'data/a.txt']"],
  ['try:\n  import plotly\nexcept ImportError: print("none")', 'none'],
  ['["df" in globals(), "q" in locals(), globals().get("q")]', '[True, False, None]'],
  ['breakpoint(); 1', '1'],
  ['both = await asyncio.gather(double(1), double(2))\nawait double(both)', '[2, 4, 2, 4]'],
  ['async with asyncio.timeout(60): print(await double(1))', '2'],
  ['await dict(already="there")', "{'already': 'there'}"],
  ['import nest_asyncio; nest_asyncio.apply(); asyncio.run(double(3))', '6'],
  ['%matplotlib inline\n%load_ext autoreload\n%config InlineBackend.figure_format = "svg"', ''],
  ['get_ipython().run_line_magic("matplotlib", "inline")', ''],
  ['%time total = sum(range(5))\ntotal', /^Wall time: \d+ ms\n10$/],
  ['total = %time await double(2)\ntotal', /^Wall time: \d+ ms\n4$/],
  ['runs = []\n%timeit -n 10 runs.append(1)\nruns', /\n\[1\]$/],
  ['%%time\nprint("first")\n7', /^first\nWall time: \d+ ms\n7$/],
  ['%%capture\nprint("hidden")', ''],
  ["%%writefile notes.txt\nit's (open", '[notes.txt]'],
  ['%%bash\n# look\nls data\ntail -1 data/a.txt', 'a.txt\ndeep\ntwo'],
  ['%pip install pandas', /^Already here: pandas [\d.]+$/],
  ['!{sys.executable} -m pip install -qU "scikit-learn>=1"', /^Already here: scikit-learn [\d.]+$/],
  ['!pip install plotly', /^Not here, .*: plotly\. The libraries are pandas .*duckdb/],
  ['!pip list | grep pandas', /^The libraries are pandas /],
  ['!ls -l data/*.txt', '8 data/a.txt'],
  ['names = !ls data\nnames', "['a.txt', 'deep']"],
  ['for file in ["data/a.txt"]:\n  !head -n 1 {file}', 'one'],
  ['%pwd', '/tmp'],
  ['%whos', /^df: pandas DataFrame of 2 rows/],
  ['len?', /^Help on built-in function len/],
  ['%matplotlib inline\n["""\n!ls\n%time""", 7\n% 4, 1\n!= 2]', "['\\n!ls\\n%time', 3, True]"],
  ['from IPython.display import *; clear_output(); display(Markdown("# A")); HTML("b")', '# A\nb'],
  ['df.style.format({"a": "{:.0%}"}).hide()', 'a | b\n125% | x\n200% | y[table-1.csv]'],
  ['least = 2; print(df.query("a >= @least").to_markdown(index=False))', /\| +2 \| y +\|$/],
  ['pd.read_html(io.StringIO(df.to_html(index=False)))[0].equals(df)', 'True'],
  [
    'import matplotlib.pyplot as plt; plt.plot([1]); display(plt.gcf()); plt.close()',
    '[figure-1.png]',
  ],
  ['import PIL.Image; PIL.Image.new("RGB", (3, 2))', '<Image of 3 x 2 pixels>[image-1.png]'],
  ['from tqdm.notebook import tqdm; sum(tqdm(range(5), desc="rows"))', '10'],
  ['import sqlite3; df.to_sql("t", sqlite3.connect("t.db"))', '2[t.db]'],
  ['import polars as pl; pl.from_pandas(df).to_pandas().equals(df)', 'True'],
  ['import duckdb; duckdb.sql("select sum(a) from df").fetchone()', '(3.25,)'],
];

it.each(WORKING)('runs %j', async (code, expected) => {
  const shown = typeof expected === 'string' ? expected : expect.stringMatching(expected);
  expect(await outcomeOf(code)).toEqual({ shown, error: undefined });
});

describe('says what to use for', () => {
  it.each([
    ['import os; os.system("ls")', 'no other programs'],
    ['import os as o; getattr(o, "popen")', 'no other programs'],
    ['imported_earlier.system("ls")', 'no other programs'],
    ['os.path.os.fork()', 'no other programs'],
    ['%time os.kill(1, 0)', 'no other programs'],
    ['try: import subprocess\nexcept ImportError: pass', 'no other programs'],
    ['os.environ["HOME"]', 'no environment variables'],
    ['from os import getenv', 'no environment variables'],
    ['import os; vars(os)', 'Use these parts of os by name'],
    ['from sys import *', 'Use these parts of sys by name'],
    ['import sys; sys.modules', '%pip list'],
    ['import urllib.parse; urllib.request', 'no network'],
    ['import requests', 'no network'],
    ['import plotly.express as px', 'matplotlib or seaborn'],
    ['import yaml', 'duckdb'],
    ['globals()["x"] = 1', 'keep values in a dict'],
  ])('%j, which the scanner refuses', async (code, advice) => {
    const { error } = await outcomeOf(code);
    expect(error).toMatchObject({
      code: 'scan_rejected',
      hints: [expect.stringContaining(advice)],
    });
  });

  it.each([
    ['!rm -r data', 'There is no shell'],
    ['!cat data/a.txt > b.txt', 'There is no shell'],
    ['%env', 'no environment variables'],
    ["%%sql\nselect 'a", 'duckdb.sql'],
    ['input("Which year? ")', 'Nobody can type here'],
    ['__file__', 'Path.cwd()'],
    ['await double(1); asyncio.run(double(1))', 'await main()'],
    ['await asyncio.gather({"id": 1})', 'OPERATION.map'],
    ['df.to_hdf("a.h5", key="a")', '%pip list'],
    ['%matplotlib inline\nawait double(df["c"])', "df has the columns: 'a', 'b'"],
  ])('%j', async (code, advice) => {
    const { error } = await outcomeOf(code);
    expect([error?.message, error?.hints].join()).toContain(advice);
    expect(error?.line).toBe(code.startsWith('%matplotlib') ? 2 : 1);
  });
});

it('keeps functions that use magics or await through a snapshot', async () => {
  const copy = await sandboxes.copy(
    await sandboxes.open(`from IPython.display import Markdown
note = Markdown("kept")
async def look():
    names = !pwd
    return await names`),
  );
  expect(copy.lost).toEqual([]);
  expect(await copy.valueOf('[await look(), note.data]')).toEqual([['/tmp'], 'kept']);
});
