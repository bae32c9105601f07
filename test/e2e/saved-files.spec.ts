import { describe, expect, it } from '@jest/globals';
import { RealSandboxes } from '../support/real-sandboxes.js';

const sandboxes = new RealSandboxes();

const IMPORTS = 'import datetime as dt, numpy as np, pandas as pd\nfrom decimal import Decimal\n';

async function run(code: string) {
  return (await sandboxes.open()).run(IMPORTS + code);
}

async function saved(code: string) {
  const { artifacts, error } = await run(code);
  expect(error).toBeUndefined();
  return artifacts.map(({ bytes, ...rest }) => ({ ...rest, text: bytes.toString() }));
}

describe('workbooks', () => {
  it('give each cell its type, as another library reads them, and hold no formula', async () => {
    const { value, error } = await run(`import openpyxl
cells = ["=1+1", "{=A1}", "@SUM(A1)", "<r>&</r>", "007", 123456789012, 2**60, Decimal("1.10"),
  Decimal("0.1234567890123456789"), np.float32(0.1), float("inf"), None, np.bool_(True),
  dt.date(2026, 3, 9), dt.date(1850, 1, 1), pd.Timestamp("2026-03-09 08:00+08:00"), {"k": "北京"}]
bx.save(pd.DataFrame({"=v": pd.Series(cells, dtype=object), "n": 1}), "t.xlsx")
[f"{cell.data_type} {cell.value} {cell.number_format}"
 for cell in openpyxl.load_workbook("t.xlsx").active["A"]]`);
    expect(error ?? value).toEqual([
      's =v General',
      's =1+1 @',
      's {=A1} @',
      's @SUM(A1) @',
      's <r>&</r> @',
      's 007 @',
      'n 123456789012 0',
      's 1152921504606846976 @',
      'n 1.1 0.00',
      's 0.1234567890123456789 @',
      'n 0.1 General',
      's inf @',
      'n None General',
      'b True General',
      'd 2026-03-09 00:00:00 yyyy-mm-dd',
      's 1850-01-01 @',
      's 2026-03-09 08:00:00+08:00 @',
      's {"k":"北京"} @',
    ]);
  });

  it('take sheets under any name, and the same tables give the same bytes', async () => {
    const code = `import time
df = pd.DataFrame({"k": ["a", "a"], "v": [1, 2]})
sheets = {"Q1/Q2: [a]": df.groupby("k").sum(), "x" * 40: df.v, "X" * 41: [{"n": 1}], "Empty": []}
bx.save(sheets, "报表.xlsx", formats={"v": "0.0%"})`;
    const [first] = (await run(code)).artifacts;
    expect(first).toMatchObject({
      name: '报表.xlsx',
      mediaType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
      summary:
        `Q1-Q2- -a-: 1 row of k, v; ${'x'.repeat(31)}: 2 rows of v; ` +
        `${'X'.repeat(27)} (2): 1 row of n; Empty: 0 rows of no columns`,
    });
    expect((await run(`import time; time.sleep(1)\n${code}`)).artifacts).toEqual([first]);
  });

  it('take a figure as a sheet', async () => {
    const { value, artifacts } = await run(`import openpyxl, matplotlib.pyplot as plt
df = pd.DataFrame({"v": [1, 2]})
bx.save({"Data": df, "Chart": df.plot(title="Sales")}, "t.xlsx")
[len(sheet._images) for sheet in openpyxl.load_workbook("t.xlsx")]`);
    expect(value).toEqual([0, 1]);
    expect(artifacts).toMatchObject([{ summary: 'Data: 2 rows of v; Chart: a chart: Sales' }]);
  });

  it('keep text as text when pandas writes them', async () => {
    const { value, artifacts } = await run(`import openpyxl
pd.DataFrame({"v": ["=1+1"]}).to_excel("own.xlsx", index=False)
bx.save("own.xlsx")
openpyxl.load_workbook("own.xlsx").active["A2"].data_type`);
    expect([value, artifacts[0]?.name]).toEqual(['s', 'own.xlsx']);
  });
});

describe('text formats', () => {
  const TABLE = `df = pd.DataFrame({"text": ["=cmd|A1", "-5", "<b>北京"], "n": [-1.5, None, 2],
  "day": pd.to_datetime(["2026-03-09", None, "2026-03-10"])})\n`;

  it('write CSV that Excel decodes and does not run, and that reads back the same', async () => {
    const code = `${TABLE}bx.save(df, "t.csv")\nassert bx.read_table("t.csv").equals(df)`;
    expect(await saved(code)).toEqual([
      {
        name: 't.csv',
        mediaType: 'text/csv',
        summary: '3 rows of text, n, day',
        text: "\ufefftext,n,day\r\n'=cmd|A1,-1.5,2026-03-09\r\n-5,,\r\n<b>北京,2.0,2026-03-10\r\n",
      },
    ]);
  });

  it('escape HTML, and keep digits in JSON', async () => {
    const [page, json] = await saved(`${TABLE}bx.save(df, "t.html")
bx.save({"id": 2**60 + 1, "sum": Decimal("1.10"), "gap": np.nan, "by": pd.Series({"北": 1})}, "t.json")`);
    expect(page?.text).toContain('<td>&lt;b&gt;北京</td><td class="number">2.0</td>');
    expect(json?.text).toBe(
      '{"id":1152921504606846977,"sum":1.10,"gap":null,"by":[{"index":"北","value":1}]}',
    );
  });

  it('are made of the tables that a cell shows, unless they are huge', async () => {
    const files =
      await saved(`display(pd.DataFrame({"a": [1]}), pd.DataFrame({"a": range(300_000)}))
pd.DataFrame({"k": ["x"], "v": [2]}).groupby("k").sum()`);
    expect(files).toMatchObject([
      { name: 'table-1.csv', text: '\ufeffa\r\n1\r\n' },
      { name: 'table-2.csv', text: '\ufeffk,v\r\nx,2\r\n' },
    ]);
  });
});

describe('bx.save', () => {
  it('keeps what a failing cell had saved, once for each name, and under no folder', async () => {
    const { artifacts } = await run('bx.save("1", "a.txt"); bx.save("2", "../../a.txt"); 1 / 0');
    expect(artifacts).toMatchObject([{ name: 'a.txt', bytes: Buffer.from('2') }]);
  });

  it('keeps the ids in an unnamed index, but not row numbers that a filter left', async () => {
    const withIds = [
      'pd.DataFrame({"v": [1, 2]}, index=[18958, 19069])',
      'pd.DataFrame({"v": [1, 2, 3]}, index=[18958, 19069, 7]).query("v < 3")',
      'pd.DataFrame.from_dict({18958: {"v": 1}, 19069: {"v": 2}}, orient="index")',
      'pd.Series({18958: 1, 19069: 2}, name="v")',
      'enlarged',
      '{"v": {18958: 1, 19069: 2}}',
    ];
    const without = [
      'df[df.v < 3]',
      'pickle.loads(pickle.dumps(df[df.v < 3]))',
      'df.sort_values("v").head(2).copy()',
      'df.where(df.v < 3).dropna().astype(int)',
      'df.drop([0, 2, 4]).assign(w=1)[["v"]]',
      'df.nsmallest(2, "v").v',
      'pd.concat([df[df.v == 1], df.loc[df.v == 2]])',
      'df.query("v != 9").drop_duplicates().iloc[:2]',
    ];
    const files = await saved(`import pickle
df, enlarged = pd.DataFrame({"v": [9, 1, 9, 2, 8]}), pd.DataFrame(columns=["v"])
enlarged.loc[18958] = [1]; enlarged.loc[19069] = [2]
for n, table in enumerate([${[...withIds, ...without].join()}]): bx.save(table, f"{n}.csv")`);
    expect(files.map(({ text }) => text.trim().replaceAll('\r\n', ' '))).toEqual([
      ...withIds.map(() => 'index,v 18958,1 19069,2'),
      ...without.map(() => 'v 1 2'),
    ]);
  });

  it.each([
    ['bx.save([1], "t.docx")', 'invalid_arguments', 'A list cannot be saved as .docx'],
    ['bx.save("t.csv", [{"a": 1}])', 'invalid_arguments', 'The name comes second'],
    ['bx.save("x", "a\\u202egnp.exe")', 'invalid_arguments', 'cannot name a file'],
    ['bx.save("missing.csv")', 'not_found', 'There is no file'],
    ['bx.save([{"a": 1}], "t.xlsx", formats={"b": "0"})', 'invalid_arguments', "no column 'b'"],
    ['bx.save([{"a": "x" * 40_000}], "t.xlsx")', 'too_large', 'Excel holds 32,767'],
    ['bx.save(bytes(20_000_001), "t.bin")', 'too_large', 'the limit is 20 MB'],
    ['for n in range(21): bx.save("x", f"{n}.txt")', 'too_large', 'at most 20 files'],
  ])('refuses %s', async (code, errorCode, message) => {
    const { error } = await run(code);
    expect(error).toMatchObject({ code: errorCode, message: expect.stringContaining(message) });
  });
});
