import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { describe, expect, it } from '@jest/globals';
import { RealSandboxes } from '../support/real-sandboxes.js';

const sandboxes = new RealSandboxes();

/** Runs code in a session to which these files were uploaded. */
async function run(code: string, files: Record<string, string | Buffer> = {}) {
  const inputs = Object.entries(files).map(([name, content]) => {
    const bytes = Buffer.from(content);
    return { id: name, name, size: bytes.length, read: () => Promise.resolve(bytes) };
  });
  const execution = await (await sandboxes.open()).run(code, { inputs });
  // Turns 12.0, which keeps its digits, into a plain 12.
  return { ...execution, value: JSON.parse(JSON.stringify(execution.value)) };
}

const COLUMNS = (source: string) => `df = bx.read_table(${source})
{name: column.tolist() for name, column in df.items()}`;

async function read(content: string | Buffer, options = '') {
  const result = await run(COLUMNS(`"inputs/t.csv", ${options}`), { 't.csv': content });
  return result.error ?? result.value;
}

const column = (...cells: string[]) => `v;k\n${cells.map((cell) => `${cell};x`).join('\n')}`;
const MARCH_9 = '2026-03-09T00:00:00';

describe('encodings', () => {
  it.each([
    ['utf-8', '北京 Größe'],
    ['utf-8-sig', '北京'],
    ['utf-16', '北京'],
    ['utf-16-le', '北京'],
    ['utf-16-be', 'Größe'],
    ['gb18030', '北京钢铁𠮷'],
    ['gb18030', '男'],
    ['gb18030', 'A区'],
    ['gb18030', '臺灣積體電路製造公司'],
    ['big5', '台北鋼鐵股份有限公司'],
    ['cp932', '株式会社山田商事'],
    ['cp949', '한빛전자 주식회사'],
    ['cp1250', 'Spółka Łódzka'],
    ['cp1252', 'Müller'],
    ['cp1252', 'Größe'],
    ['cp1252', 'José Nuñez'],
    ['cp1252', 'Fee of £5'],
    ['cp1250', 'Dvořák'],
    ['cp1252', 'AÇÃO INFORMAÇÃO'],
    ['cp1252', '“Café” – 5 €'],
  ])('%s: %s', async (encoding, text) => {
    const { value } = await run(COLUMNS(`"name,n\\n${text},1\\n".encode("${encoding}")`));
    expect(value).toEqual({ name: [text], n: [1] });
  });

  it('says when it has guessed, and takes a name instead', async () => {
    const source = '"name\\nМосковский завод\\n".encode("cp1251")';
    const value = { name: ['Московский завод'] };
    expect(await run(COLUMNS(source))).toMatchObject({
      value,
      stderr: 'file: Guessed the encoding cp1251. Pass encoding= if text looks wrong.\n',
    });
    expect(await run(COLUMNS(`${source}, encoding="cp1251"`))).toMatchObject({ value, stderr: '' });
  });
});

describe('layout', () => {
  it.each([
    ['semicolons', 'a;b\r\nx;1,5\r\ny;2,5\r\n'],
    ['tabs, and no last line break', 'a\tb\nx\t1.5\ny\t2.5'],
    ['a declared separator', 'sep=|\na|b\nx|1.5\ny|2.5\n'],
    ['old Macintosh lines', 'a,b\rx,1.5\ry,2.5\r'],
    ['titles and empty rows', 'Report\nMarch\n\na,b\n\nx,1.5\n,\ny,2.5\n\n'],
    ['titles padded by Excel', 'Report;;\n;;\n;a;b\n;x;1,5\n;y;2,5\n'],
    ['settings above the header', 'Date:,2026-03-09\nBy:,Ana\n\na,b\nx,1.5\ny,2.5\n'],
    ['stray spaces', ' a , b \n"x" , 1.5\n\u00a0y\u3000, "2.5"\n'],
    ['a row of units', 'a,b\n,kg\nx,1.5\ny,2.5\n'],
    ['a header on each page', 'a,b\nx,1.5\na,b\ny,2.5\n'],
    ['totals and a footnote', 'a,b\nx,1.5\ny,2.5\n合计,4\nSource: ERP\n'],
    ['a Markdown fence', '```csv\na,b\nx,1.5\ny,2.5\n```\n'],
  ])('reads through %s', async (_, content) => {
    expect(await read(content)).toEqual({ a: ['x', 'y'], b: [1.5, 2.5] });
  });

  it.each([
    ['a,a,\n1,2,3', '', { a: [1], a_2: [2], column_3: [3] }],
    [',v\n0,x\n1,y', '', { column_1: [0, 1], v: ['x', 'y'] }],
    ['a,b,\nx,y,\nz,w,late', '', { a: ['x', 'z'], b: ['y', 'w'], column_3: [null, 'late'] }],
    ['site,2025,2026\nx,1,2', '', { site: ['x'], 2025: [1], 2026: [2] }],
    ['v\n1,5\n2,25', '', { v: [1.5, 2.25] }],
    ['a,b\n"x\n""y""",5" bolt', '', { a: ['x\n"y"'], b: ['5" bolt'] }],
    ['a,tags\nx,p;q\ny,r;s', '', { a: ['x', 'y'], tags: ['p;q', 'r;s'] }],
    ['a,b\n', '', { a: [], b: [] }],
    ['x,1\ny,2', 'header_row=0', { column_1: ['x', 'y'], column_2: [1, 2] }],
    ['p,q\na,b\nx,1', 'header_row=2', { a: ['x'], b: [1] }],
    ['a,b\nx,1\nTotal,1', 'keep_footer=True', { a: ['x', 'Total'], b: [1, 1] }],
    ['a,b\nx,1\ny,2', 'nrows=1', { a: ['x'], b: [1] }],
  ])('reads %j %s', async (content, options, expected) => {
    expect(await read(content, options)).toEqual(expected);
  });

  it('says what it left out, and what spoilt a column', async () => {
    const content = 'Report\na,b\nx,1\ny,2\nz,about 3\nTotal,6\n';
    const { stderr } = await run('bx.read_table("t.csv")', { 't.csv': content });
    expect(stderr.split('\n')).toEqual([
      't.csv: Skipped above the header: line 1. Pass header_row= if that is wrong.',
      't.csv: Set aside as totals or footnotes: line 6. only_totals=True reads the totals, and keep_footer=True every row.',
      't.csv: Totals that the rows do not add up to: line 6.',
      "t.csv: Kept 'b' as text, since not all its cells are numbers: line 5.",
      '',
    ]);
  });
});

describe('values', () => {
  it.each([
    [
      ['1,234.50', '-2', '.5'],
      [1234.5, -2, 0.5],
    ],
    [
      ['1.234,50', '7'],
      [1234.5, 7],
    ],
    [
      ['1 234,5', '1\u202f000'],
      [1234.5, 1000],
    ],
    [
      ["1'234.5", '12,34,567.00'],
      [1234.5, 1234567],
    ],
    [
      ['(45.25)', '45.25-', '−3', '１２'],
      [-45.25, -45.25, -3, 12],
    ],
    [
      ['$1,200.00', '($5.10)', '$(6.00)'],
      [1200, -5.1, -6],
    ],
    [
      ['12,5 %', '7%'],
      [0.125, 0.07],
    ],
    [
      ['1.5E+3', '1', 'n/a', '#DIV/0!', ''],
      [1500, 1, null, null, null],
    ],
    [
      ['0.1234567890123456789', '1.5'],
      ['0.1234567890123456789', '1.5'],
    ],
    [
      ['TRUE', 'false', ''],
      [true, false, null],
    ],
    [
      ['="007"', "'=1+1"],
      ['007', '=1+1'],
    ],
  ])('reads %j', async (cells, expected) => {
    expect(await read(column(...cells))).toMatchObject({ v: expected });
  });

  it.each([
    ['00501', '94105'],
    ['110101199003077777', '110101199003078888'],
    ['+8613800138000', '13800138001'],
    ['12E345', '7'],
    ['$5', '€5'],
    ['1,5', '2.5'],
    ['NA', 'DE'],
    ['1.2.10', '3.4.11'],
    ['2026-02-30', '2026-02-28'],
    ['13/01/2026', '01/13/2026'],
  ])('keeps %s beside %s as text', async (...cells) => {
    expect(await read(column(...cells))).toMatchObject({ v: cells });
  });

  it('reads the usual spellings of a date, even in one column', async () => {
    const days = [
      '2026-03-09',
      '2026/3/9',
      '2026.03.09',
      '2026年3月9日',
      '09.03.2026',
      '9 Mar 2026',
    ];
    days.push('09-MAR-26', 'March 9, 2026', 'Mon, 9th March 2026');
    expect(await read(column(...days))).toMatchObject({ v: days.map(() => MARCH_9) });

    const times = ['2026-03-09T14:30', '2026/3/9 2:30 PM', '2026年3月9日 下午2:30'];
    times.push('2026年3月9日14时30分00秒', '9 Mar 2026 14:30:00');
    expect(await read(column(...times))).toMatchObject({
      v: times.map(() => '2026-03-09T14:30:00'),
    });
  });

  it.each([
    ['a,b\n09/03/2026,25/12/2026', '', [MARCH_9]],
    ['a,b\n03/09/2026,12/25/2026', '', [MARCH_9]],
    ['a\n03/09/2026', 'dayfirst=False', [MARCH_9]],
    ['a\n9/3/26', 'dayfirst=True', [MARCH_9]],
    ['a\n46090\n20260309', 'dates=["a"]', [MARCH_9, MARCH_9]],
    ['a\n2026-03-09T08:00+08:00\n2026-03-09T00:00Z', '', [`${MARCH_9}+00:00`, `${MARCH_9}+00:00`]],
    ['a\n9999-12-31', '', ['9999-12-31T00:00:00']],
    ['a;b\n1.234;0,5', '', [1234]],
    ['a;b\n1.234;x', 'decimal="."', [1.234]],
    ['a,b\n1.234,x', '', [1.234]],
    ['a,account\n1.234,100.200.300', '', [1.234]],
    ['a,b\n100.200.300,x', '', ['100.200.300']],
    ['a,b\n100.200.300,"0,5"', '', [100200300]],
    ['a,b\n100.200.300,x', 'decimal=","', [100200300]],
    ['a,b\n0.10,x', 'exact=["a"]', ['0.10']],
    ['a,b\n5,x', 'text=["a"]', ['5']],
  ])('settles %j %s', async (content, options, expected) => {
    expect(await read(content, options)).toMatchObject({ a: expected });
  });
});

it('takes numbers for dates under the name of a date, but not of a running total', async () => {
  expect(await read('to_date,Sales to date,yearToDate\n46090,46090,46090')).toEqual({
    to_date: [MARCH_9],
    'Sales to date': [46090],
    yearToDate: [46090],
  });
});

describe('refusals', () => {
  it.each([
    ['a\n01/01/2026\n03/04/2026', '', 'ambiguous_file', /line 3: '03\/04\/2026' .*dayfirst=True/],
    ['a;b\n1.234;x', '', 'ambiguous_file', /line 2: '1.234' in the column 'a' .*decimal=","/],
    ['x,1\ny,2', '', 'ambiguous_file', /line 1: .*header_row=0/],
    ['a,b\nx,1\ny,1,5\nz,2', '', 'invalid_file', /line 3: it has 3 cells/],
    ['a,b\n"x,1\ny,2\n"z",3', '', 'invalid_file', /line 2: a quote is not closed/],
    ['a,b\nx,1\ny,"2', '', 'invalid_file', /line 3: a quote is not closed/],
    ['a\n25/12/2026', 'dayfirst=False', 'invalid_file', /contradicts dayfirst=/],
    ['a\n1\nsome', 'exact="a"', 'invalid_file', /line 3: the column 'a' is not all numbers/],
    ['', '', 'invalid_file', /it is empty/],
    ['%PDF-1.7', '', 'invalid_file', /PDF is damaged/],
    ['<html><table>', '', 'invalid_file', /holds no table/],
    ['PK\x03\x04 cut short', '', 'invalid_file', /damaged, or has a password/],
    ['PAR1 cut short', '', 'invalid_file', /Parquet file is damaged/],
    ['[{"a": 1},\n{"a": }]', '', 'invalid_file', /line 2: it is not valid JSON/],
    ['{"x": [{"a": 1}], "y": [{"a": 2}]}', '', 'ambiguous_file', /\['x', 'y'\].*sheet=/],
    ['a\n1', 'text=["A"]', 'invalid_arguments', /no column 'A'. The columns are \['a'\]/],
    ['a\n1', 'skiprows=1', 'invalid_arguments', /no option skiprows. It has sheet, header_row/],
  ])('%j %s', async (content, options, code, message) => {
    expect(await read(content, options)).toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });

  it('are all that comes of a damaged file that cannot be read', async () => {
    const { value, error } = await run(`import random
chance = random.Random(1)
samples = [
    'Title\\n\\nid;名称;sum;date\\n007;"a\\nb";1.234,5;25.12.2026\\n8;北京;(2);9 Mar 2026 2:30 PM\\nTotal;;3;',
    '{"rows": [{"a": 1.5, "b": {"c": "2026-03-09"}}, {"a": null, "b": [1]}]}',
]
outcomes = set()
for _ in range(600):
    content = bytearray(chance.choice(samples).encode(chance.choice(["utf-8", "gb18030"])))
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) + 1)
        content[at : at + chance.choice([0, 1, 9])] = [chance.choice(b'";,.\\n\\r\\0 -09e[]{}\\xff')]
    try: outcomes.add(type(bx.read_table(bytes(content))).__name__)
    except bx.Error as error: outcomes.add(error.code)
sorted(outcomes - {"ambiguous_file"})`);
    expect(error ?? value).toEqual(['DataFrame', 'invalid_file']);
  });

  it('lists the uploads when a name is wrong', async () => {
    const { error } = await run('bx.read_table("inputs/legder.csv")', { 'ledger.csv': 'a' });
    expect(error?.message).toContain('The uploaded files are: inputs/ledger.csv.');
  });
});

describe('other formats', () => {
  const WORKBOOK = `import datetime, openpyxl, pathlib
book = openpyxl.Workbook()
book.active.append(["Cover"])
sheet = book.create_sheet("Orders")
sheet["B2"] = "March"
for row in [["site", "id", "amount", "due"], ["North", "007", 1.5, datetime.date(2026, 3, 9)],
            [None, 12, "1,200.00", "2026年3月9日"]]:
    sheet.append([None, *row])
sheet.merge_cells("B4:B5")
pathlib.Path("inputs").mkdir(exist_ok=True)
book.save("inputs/book.xlsx")
`;

  it('reads xlsx past a cover, with merged labels and numbers stored as text', async () => {
    const { value, stderr } = await run(WORKBOOK + COLUMNS('"book.xlsx"'));
    expect(value).toEqual({
      site: ['North', 'North'],
      id: ['007', '12'],
      amount: [1.5, 1200],
      due: [MARCH_9, MARCH_9],
    });
    expect(stderr).toContain("Read the sheet 'Orders'. Pass sheet= for one of ['Sheet'].");
    expect(stderr).toContain('Skipped above the header: line 2.');
  });

  it('reads xls, whatever the name says', async () => {
    expect(await read(readFileSync(join(PACKAGE_ROOT, 'test/fixtures/payables.xls')))).toEqual({
      编号: ['007', '110101199003077777'],
      金额: [1234.5, -2],
      日期: [MARCH_9, '2026-03-10T00:00:00'],
    });
  });

  it.each([
    '[{"id": "7", "n": {"v": 1}}, {"id": "8"}]',
    '{"id": "7", "n": {"v": 1}}\n{"id": "8", "n.v": null}\n',
    '{"count": 2, "data": {"items": [{"id": "7", "n.v": 1}, {"id": "8"}]}}',
    '{"columns": ["id", "n.v"], "data": [["7", 1], ["8", null]]}',
    '{"id": ["7", "8"], "n.v": [1, null]}',
    '{"id": {"0": "7", "1": "8"}, "n.v": {"0": 1, "1": null}}',
    '[["id", "n.v"], ["7", 1], ["8", null]]',
  ])('reads the JSON %s', async (content) => {
    expect(await read(content)).toEqual({ id: ['7', '8'], 'n.v': [1, null] });
  });

  it('reads Parquet with its own types', async () => {
    const { value } = await run(`import datetime as dt, decimal, polars as pl
at = pl.Series([dt.datetime(2026, 3, 9), None]).dt.replace_time_zone("Asia/Shanghai")
pl.DataFrame({"id": [2**62 + 1, None], "zip": ["007", None], "day": [dt.date(2026, 3, 9), None],
  "at": at, "sum": [decimal.Decimal("1.10"), None]}).write_parquet("t.parquet")
df = bx.read_table("t.parquet")
[[str(cell) for cell in df.iloc[0]], bool(df.iloc[1].isna().all())]`);
    const first = ['4611686018427387905', '007', '2026-03-09 00:00:00'];
    expect(value).toEqual([[...first, '2026-03-09 00:00:00+08:00', '1.10'], true]);
  });

  it('describes each upload to the model, without its records', async () => {
    const files = {
      'a.csv': 'id,qty,price\n007,1,2.5\n008,,3',
      'b.csv': 'day\n03/04/2026',
      'c.csv': `n\n${'1\n'.repeat(20_000)}`,
    };
    const { value } = await run(`${WORKBOOK}bx.describe_files().splitlines()`, files);
    expect(value).toEqual([
      "inputs/a.csv: 2 rows; columns 'id' (text), 'qty' (integer, 1 empty), 'price' (float)",
      expect.stringMatching(/^inputs\/b.csv, line 2: .*dayfirst=True or dayfirst=False\.$/),
      "inputs/book.xlsx, sheet='Sheet': 0 rows; columns 'Cover' (text)",
      "inputs/book.xlsx, sheet='Orders': 2 rows; columns 'site' (text), 'id' (text), 'amount' (float), 'due' (datetime)",
      expect.stringContaining('Skipped above the header'),
      "inputs/c.csv: over 12,500 rows, judged by those; columns 'n' (integer)",
    ]);
  });
});
