import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { describe, expect, it } from '@jest/globals';
import { RealSandboxes } from '../support/real-sandboxes.js';
import { lines, readAll } from '../support/table-reading.js';

const sandboxes = new RealSandboxes();

describe('values', () => {
  const cases: [string, string[], unknown[]][] = [
    ['Account', ['1122.10', '1122.1', '1122'], ['1122.10', '1122.1', '1122']],
    ['科目编码', ['1122.10', '2202.20'], ['1122.10', '2202.20']],
    ['Konto', ['1.100', '1.200'], ['1.100', '1.200']],
    ['Anything', ['4.1', '4.2', '4.10'], ['4.1', '4.2', '4.10']],
    ['Account', ['1122', '2202'], [1122, 2202]],
    ['Account balance', ['1122.10', '2202.20'], [1122.1, 2202.2]],
    ['Savings account', ['100.50', '1250.25'], [100.5, 1250.25]],
    ['Price', ['10', '10.50', '10.20'], [10, 10.5, 10.2]],
    ['v', [' $ 5.00 ', ' $ -   ', ' $ (1.50)'], [5, 0, -1.5]],
    ['v', ['(5.00)', '-', '<2.00>'], [-5, 0, -2]],
    ['v', ['12,- €', '- €', '1,50 €'], [12, 0, 1.5]],
    ['v', ["1'234.-", '5.50'], [1234, 5.5]],
    ['v', ['100.00 CR', '20.00 DR'], [-100, 20]],
    ['v', ['1 234,50 Kč', '5,00 Kč'], [1234.5, 5]],
    ['v', ['R$ 1.234,50', '-R$ 2,00'], [1234.5, -2]],
    ['v', ['500円', '△30円'], [500, -30]],
    ['v', ['R100', 'RM200'], ['R100', 'RM200']],
    ['Cleared', ['18.05.2026', '00.00.0000'], ['2026-05-18T00:00:00.000', null]],
    ['AUGDT', ['20260518', '00000000'], ['2026-05-18T00:00:00.000', null]],
    ['Cleared', ['00/00/0000', '0000-00-00'], [null, null]],
  ];
  const source = (name: string, cells: string[]) =>
    lines(`${name};k`, ...cells.map((cell) => `${cell};x`));
  const read = readAll(
    sandboxes,
    cases.map(([name, cells]) => source(name, cells)),
  );

  it.each(cases)('%s: %j', (name, cells, expected) => {
    expect(read(source(name, cells)).columns?.[name]).toEqual(expected);
  });
});

describe('headers of several rows', () => {
  const cases: [string, string][] = [
    [lines('K,In,,Out,', ',Dr,Cr,Dr,Cr', 'a,1,2,3,4'), 'K,In Dr,In Cr,Out Dr,Out Cr'],
    [lines(',In,,Out,', 'K,Dr,Cr,Dr,Cr', 'a,1,2,3,4'), 'K,In Dr,In Cr,Out Dr,Out Cr'],
    [
      lines('Acme,,,May,', 'K,In,In,Out,Out', 'K,Dr,Cr,Dr,Cr', 'a,1,2,3,4'),
      'K,In Dr,In Cr,Out Dr,Out Cr',
    ],
    [
      lines('K,In,,Out,', ',2025,2026,2025,2026', 'a,1,2,3,4'),
      'K,In 2025,In 2026,Out 2025,Out 2026',
    ],
    [
      lines('K,2026,,,', ',May,,June,', ',Dr,Cr,Dr,Cr', 'a,1,2,3,4'),
      'K,2026 May Dr,2026 May Cr,2026 June Dr,2026 June Cr',
    ],
    [lines('K,Amount,,Note', ',Net,Tax,', 'a,1,2,x'), 'K,Amount Net,Amount Tax,Note'],
    [lines('Sold,Net', 'to,amount', 'a,1'), 'Sold to,Net amount'],
    [lines('Firm: Acme,,Period: May,', 'K,L,M,N', 'a,1,2,3'), 'K,L,M,N'],
    [
      `${lines('Posting,Net', 'date,amount', '2026-05-04,1')}, header_row=[1, 2]`,
      'Posting date,Net amount',
    ],
  ];
  const read = readAll(
    sandboxes,
    cases.map(([source]) => source),
  );

  it.each(cases)('%s', (source, names) => {
    const { columns = {} } = read(source);
    expect(Object.keys(columns).join()).toBe(names);
    expect(Object.values(columns)[0]).toHaveLength(1);
  });
});

const WRITERS = `import base64, gzip, zipfile, docx, openpyxl, xlsxwriter
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
ROWS = [["Item", "Qty", "Amount"], ["Hex nut", 2, "1,200.50"], ["Pin", 30, "7.00"], ["Total", 32, "1,207.50"]]
CSV = "\\n".join(";".join(map(str, row)) for row in ROWS)
def html(rows):
    return "<table>" + "".join("<tr>" + "".join(f"<td><b>{c}</b>&nbsp;" for c in row) for row in rows) + "</table>"
def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()
def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
def bomb(name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(name, "w") as member:
            for _ in range(201):
                member.write(bytes(1_000_000))
    return buffer.getvalue()
def xlsx(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return saved(book.save)
def never_calculated(buffer):
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["Amount", 2, "=A2*2"])
def spreadsheetml(rows):
    def cell(c): return f'<Cell><Data ss:Type="{"Number" if type(c) is int else "String"}">{c}</Data></Cell>'
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    body = "".join(f"<Row>{''.join(map(cell, row))}</Row>" for row in rows)
    return f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}"><Worksheet ss:Name="S"><Table>{body}</Table></Worksheet></Workbook>'
def word(*tables):
    document = docx.Document()
    for rows in tables:
        document.add_paragraph("Some words")
        table = document.add_table(len(rows), len(rows[0]))
        for cell, value in zip((c for row in table.rows for c in row.cells), sum(rows, [])):
            cell.text = str(value)
    return saved(document.save)
def pdf(*pages, edges="closed"):
    with PdfPages(buffer := io.BytesIO()) as document:
        for rows in pages:
            axes = (figure := Figure()).add_subplot()
            axes.axis("off")
            if rows:
                axes.table(rows, loc="center", edges=edges).scale(1, 1.5)
            document.savefig(figure)
    return buffer.getvalue()
`;

describe('formats', () => {
  const formats = {
    HTML: '"<html><h1>Stock</h1>" + html(ROWS)',
    'HTML in UTF-16, inside a table for layout': 'html([[html(ROWS)]]).encode("utf-16")',
    'HTML in parts': 'html([["By", "Ana"]]) + html(ROWS[:2]) + html(ROWS[:1] + ROWS[2:])',
    MHTML: `'MIME-Version: 1.0\\nContent-Type: multipart/related; boundary="B"\\n\\n--B\\nContent-Type: text/html\\nContent-Transfer-Encoding: base64\\n\\n' + base64.encodebytes(html(ROWS).encode()).decode() + "--B--"`,
    SpreadsheetML: 'spreadsheetml(ROWS)',
    "SAP's tabs in UTF-16": `("04.05.2026\\t\\tStock\\n\\n\\t" + CSV.replace(";", "\\t").replace("\\n", "\\n\\t")).encode("utf-16")`,
    'a zip with a read-me':
      'zipped({"out/t.csv": CSV, "readme.txt": "Hi", "__MACOSX/._t.csv": ""})',
    'a workbook chosen from a zip':
      'zipped({"a.csv": "a", "b.xlsx": xlsx(ROWS)}), sheet="b.xlsx/Sheet"',
    'a workbook whose zip headers disagree':
      '(book := xlsx(ROWS))[:10] + bytes([book[10] ^ 1]) + book[11:]',
    gzip: 'gzip.compress(CSV.encode())',
    Word: 'word([["To:", "Ana"]], ROWS)',
    'a ruled PDF, over two pages': 'pdf(ROWS[:2], ROWS[:1] + ROWS[2:])',
    'a PDF without lines': 'pdf(ROWS[:2], ROWS[2:], edges="open")',
    'fixed-width text': lines(
      'Acme Ltd      Stock',
      '',
      'Item     Qty    Amount',
      '-------- --- ---------',
      'Hex nut    2  1,200.50',
      'Pin       30      7.00',
      'Total     32  1,207.50',
    ),
  };
  const notes = {
    'Cells that show #REF! have no value, so sums leave them out: line 3.':
      'xlsx([["Item", "Amount"], ["a", 1], ["b", "#REF!"], ["c", 3]])',
    "Cells that show #DIV/0! in 'Amount' have no value": lines('Item,Amount', 'a,1', 'b,#DIV/0!'),
    'Formulas with no stored result count as gaps: lines 2, 3.':
      'xlsx([["Qty", "Amount"], [2, "=A2*5"], [3, "=A3*5"]])',
    'they were probably never calculated: line 3.': 'saved(never_calculated)',
    'Found no text, so perhaps a scan: page 2.': 'pdf(ROWS, [])',
    'the file may have been cut short': 'html(ROWS[:3])[:-8]',
  };
  const refusals: [string, RegExp][] = [
    ['zipped({"a.csv": CSV, "b.csv": CSV})', /\['a.csv', 'b.csv'\]. Choose one with sheet=/],
    ['bomb("a.csv")', /unpacks to over 200 MB/],
    ['bomb("xl/workbook.xml")', /unpacks to over 200 MB/],
    ['zipped({"a.zip": bomb("word/document.xml")})', /unpacks to over 200 MB/],
    ['gzip.compress(bytes(1_000_000)) * 201', /unpacks to over 200 MB/],
    ['gzip.compress(gzip.compress(gzip.compress(b"a")))', /archives within archives/],
    ['spreadsheetml(ROWS)[:-40]', /damaged or cut short/],
    ['word()', /holds no table/],
    ['pdf([])', /holds no text/],
  ];
  const read = readAll(
    sandboxes,
    [...Object.values(formats), ...Object.values(notes), ...refusals.map(([source]) => source)],
    WRITERS,
  );

  it.each(Object.entries(formats))('reads %s', (_, source) => {
    const { columns, error } = read(source);
    expect(error ?? columns).toEqual({
      Item: ['Hex nut', 'Pin'],
      Qty: [2, 30],
      Amount: [1200.5, 7],
    });
  });

  it.each(Object.entries(notes))('says: %s', (note, source) => {
    expect(read(source).notes).toContain(note);
  });

  it.each(refusals)('refuses %s', (source, message) => {
    expect(read(source).error?.message).toMatch(message);
  });

  it('describes each table of an upload as it would be read, without its records', async () => {
    const session = await sandboxes.open();
    const description = await session.valueOf(`import io, pathlib\n${WRITERS}
pathlib.Path("inputs").mkdir(exist_ok=True)
pathlib.Path("inputs/a.zip").write_bytes(zipped({"t.csv": CSV, "u.xls": html(ROWS[:2])}))
pathlib.Path("inputs/b.pdf").write_bytes(pdf(*[ROWS[:2]] * 11))
bx.describe_files().splitlines()`);
    const columns = "columns 'Item' (text), 'Qty' (integer), 'Amount' (float)";
    expect(description).toEqual([
      `inputs/a.zip, sheet='t.csv': 2 rows; ${columns}`,
      expect.stringContaining('Set aside as totals or footnotes: line 4.'),
      `inputs/a.zip, sheet='u.xls': 1 rows; ${columns}`,
      `inputs/b.pdf: over 9 rows, judged by those; ${columns}`,
      expect.stringContaining('Skipped repeats of the header'),
    ]);
  });
});

const SAMPLES = join(resolve(PACKAGE_ROOT, process.env.BX_DATASETS ?? '../shared'), 'files');

if (existsSync(join(SAMPLES, 'expected.json'))) {
  it('reads the sample exports', async () => {
    const inputs = readdirSync(SAMPLES).map((name) => {
      const bytes = readFileSync(join(SAMPLES, name));
      return { id: name, name, size: bytes.length, read: () => Promise.resolve(bytes) };
    });
    const cases: { file: string; check: string; right: unknown }[] = JSON.parse(
      readFileSync(join(SAMPLES, 'expected.json'), 'utf8'),
    );
    const steps = cases.map(
      ({ file, check }) => `with contextlib.redirect_stderr(io.StringIO()) as stream:
    df = bx.read_table("${file}")
notes = stream.getvalue()
results["${file}"] = ${check}`,
    );
    const code = ['import contextlib, io', 'results = {}', ...steps, 'results'].join('\n');
    const { value, error } = await (await sandboxes.open()).run(code, { inputs });
    expect(error ?? JSON.parse(JSON.stringify(value))).toEqual(
      Object.fromEntries(cases.map(({ file, right }) => [file, right])),
    );
  });
} else {
  it.skip('reads the sample exports: BX_DATASETS does not hold them', () => undefined);
}
