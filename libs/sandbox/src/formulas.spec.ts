import { describe, expect, it } from '@jest/globals';
import { RealSandboxes } from '../../../test/support/real-sandboxes.js';

const sandboxes = new RealSandboxes();

const NOTES = ['=1+1', '=SUM(A2:B2)', '{=A1}', "=cmd|' /C calc'!A0", '+A1', '-2+3', '@SUM(A1)'];
const SET_UP = `import csv, io, openpyxl, xlsxwriter, pandas as pd, polars as pl
from openpyxl.utils.dataframe import dataframe_to_rows
notes = [row["note"].strip() for row in bx.erp.get_notes()]
df = pd.DataFrame({"note": notes, "n": -5})
def cells(name, kind):
    sheet = openpyxl.load_workbook(name).active
    return [cell.value for row in sheet.iter_rows() for cell in row if cell.data_type == kind]`;

async function open() {
  const session = await sandboxes.open();
  await session.serve(() => Promise.resolve(NOTES.map((note) => ({ note }))));
  await session.valueOf(SET_UP);
  return session;
}

describe('in a workbook', () => {
  it("a system's text stays text, whichever library writes it", async () => {
    const writers = [
      'df.to_excel(name, index=False)',
      'df.to_excel(name, index=False, engine="openpyxl")',
      'df.to_excel(name, index=False, engine_kwargs={"options": {"strings_to_formulas": True}})',
      'pl.DataFrame({"note": notes}).write_excel(name)',
      'with xlsxwriter.Workbook(name) as book: pl.DataFrame({"note": notes}).write_excel(book)',
      'with xlsxwriter.Workbook(name) as book: book.add_worksheet().write_column(0, 0, ["note", *notes])',
      'book = openpyxl.Workbook(); [book.active.append([f"{n}"]) for n in ["note", *notes]]; book.save(name)',
      'book = openpyxl.Workbook(write_only=True); sheet = book.create_sheet(); [sheet.append([n]) for n in ["note", *notes]]; book.save(name)',
      `bx_args = {"notes": ${JSON.stringify(NOTES)}}; book = openpyxl.Workbook(); [book.active.append([n]) for n in ["note", *bx_args["notes"]]]; book.save(name)`,
      'df.to_excel(name, index=False); openpyxl.load_workbook(name).save(name)',
    ];
    const session = await open();
    for (const writer of writers) {
      const code = `name = "t.xlsx"\n${writer}\n[cells(name, "f"), pd.read_excel(name).note.tolist()]`;
      expect([writer, await session.valueOf(code)]).toEqual([writer, [[], NOTES]]);
    }
  });

  it("the code's formulas stay formulas, even beside text that reads the same", async () => {
    const session = await open();
    const code = `from openpyxl.formula.translate import Translator
n, TEMPLATE = 3, "=MAX({0}2:{0}9)"
def total(column): return f"=SUM({column}2:{column}{n})"
grown = "=A1"; grown += "+A2"
book = openpyxl.Workbook(); ws = book.active
ws["C2"] = "=SUM(A2:B2)"
ws.append([total("B"), TEMPLATE.format("C"), "=A%d" % n, "=" + "+".join(["A1", "B1"]), grown])
ws.append([f"{grown}*2", "".join(["=A", str(n)]), "=TODAY()", ws["C2"].value, *notes])
book.save("t.xlsx")
book = openpyxl.load_workbook("t.xlsx"); ws = book.active
ws["A9"] = Translator(ws["C2"].value, "C2").translate_formula("C9"); book.save("t.xlsx")
cells("t.xlsx", "f")`;
    expect(await session.valueOf(code)).toEqual([
      ...['=SUM(A2:B2)', '=SUM(B2:B3)', '=MAX(C2:C9)', '=A3', '=A1+B1', '=A1+A2'],
      ...['=A1+A2*2', '=A3', '=TODAY()', '=SUM(A2:B2)', '=SUM(A9:B9)'],
    ]);
  });

  it('so do those that it puts in a table, also after a restore', async () => {
    const session = await open();
    await session.valueOf(`df["twice"] = [f"=B{row}*2" if row < 4 else "" for row in range(2, 9)]
df.loc[6, "twice"] = "=SUM(C2:C3)"
def total(): return "=NOW()"`);
    const code = `df.to_excel("a.xlsx"); df.to_excel("b.xlsx", engine="openpyxl"); bx.save(df, "c.xlsx")
with pd.ExcelWriter("d.xlsx") as writer:
    pd.DataFrame({"v": ["=SUM(A1:A2)"]}).to_excel(writer); writer.sheets["Sheet1"].write("C1", total())
[cells(f"{name}.xlsx", "f") for name in "abcd"]`;
    const meant = ['=B2*2', '=B3*2', '=SUM(C2:C3)'];
    const restored = await sandboxes.copy(session);
    expect(await restored.valueOf(code)).toEqual([meant, meant, meant, ['=NOW()']]);
  });

  it('so do those in a constructor, and those that pandas joins column by column', async () => {
    const code = `t = pd.DataFrame({"a": [1, 2], "b": ["=A2*2", "=A3*2"], "note": ["=A1", '=HYPERLINK("//x"&A2)']})
rows = (t.index + 2).astype(str)
t["c"] = "=A" + rows + "+B" + rows
t["d"] = "=TODAY()"
t["e"] = [note for note in notes if note == "=SUM(A2:B2)"] * 2
t.to_excel("a.xlsx", index=False); bx.save(t, "b.xlsx")
[cells("a.xlsx", "f"), cells("b.xlsx", "f")]`;
    const meant = ['=A2*2', '=A2+B2', '=TODAY()', '=A3*2', '=A3+B3', '=TODAY()'];
    expect(await (await open()).valueOf(code)).toEqual([meant, meant]);
  });

  it('a string that starts with = is otherwise an ordinary string', async () => {
    const code = `import json
match "=x":
    case "=x": found = "=y"
class Rule: sign = "=z"
n = 5
[found, {"=k": Rule.sign}, json.dumps("=a"), f"{n:=^5}", f"{n=}", ("=n" + pd.Series(["1"]))[0], repr("=b")]`;
    const expected = ['=y', { '=k': '=z' }, '"=a"', '==5==', 'n=5', '=n1', "'=b'"];
    expect(await (await sandboxes.open('import pandas as pd')).valueOf(code)).toEqual(expected);
  });
});

describe('in a delivered CSV', () => {
  it("a system's text gets an apostrophe, and the code's own copy does not", async () => {
    const writers = [
      'df.to_csv(name, index=False)',
      'pl.DataFrame({"note": notes, "n": -5}).write_csv(name)',
      'with open(name, "w") as file: csv.writer(file).writerows([["note", "n"], *df.values])',
      'import duckdb; duckdb.sql("from df").write_csv(name)',
      'bx.save(df, name)',
    ];
    const session = await open();
    const guarded = NOTES.map((note) => `${note.startsWith('{') ? '' : "'"}${note},-5`);
    for (const [n, writer] of writers.entries()) {
      const code = `name = "${n}.csv"\n${writer}\npd.read_csv(name).note.tolist()`;
      const { value, artifacts } = await session.run(code);
      const lines = artifacts[0]?.bytes.toString().trim().split(/\r?\n/);
      expect([writer, value, lines]).toEqual([writer, NOTES, ['note,n', ...guarded]]);
    }
  });

  const CASES = [
    ['=a,b\n"=1,2","x\n=y"\n', '\'=a,b\n"\'=1,2","x\n=y"\n'],
    ['a;b\n-1,5;-x\n"@y"; =1\n', "a;b\n-1,5;'-x\n\"'@y\";' =1\n"],
    ['a\tb\n1\t+cmd\n', "a\tb\n1\t'+cmd\n"],
    ['a|b\r1|=2\r=3|4', "a|b\r1|'=2\r'=3|4"],
    ['a,b\nx;=1+1,y;-SUM(A1)\n', "a,b\nx;'=1+1,y;'-SUM(A1)\n"],
    ['\uFEFF=a\n""=1\n＝1\n+4917012345\n', "\uFEFF'=a\n\"'\"=1\n'＝1\n'+4917012345\n"],
    ['a,b\n-5,-1e-05\n+2.5%,"-1,234.50"\n-,-inf\n-$5,"a,=b"\nx-y,a@b.c\n'],
  ].map(([text = '', guarded = text]) => ({ text, guarded }));

  it.each(['python', 'javascript'])('text from %s is guarded, and no number', async (language) => {
    const session = await (language === 'python' ? sandboxes.open() : sandboxes.openJavaScript());
    for (const { text, guarded } of CASES) {
      const { artifacts } = await session.run(`bx.save(${JSON.stringify(text)}, "t.csv")`);
      const withoutMark = (csv = '') => csv.replace('\uFEFF', '');
      expect(withoutMark(artifacts[0]?.bytes.toString())).toBe(withoutMark(guarded));
    }
  });

  it('other encodings, archives and the formulas of the code are respected', async () => {
    const session = await open();
    const { artifacts } =
      await session.run(`table = pd.DataFrame({"名": notes[:1], "f": f"=A{2}*2"})
for name, encoding in [("a.csv", "gbk"), ("b.csv", "utf-16"), ("c.csv.gz", None), ("d.csv.zip", None),
                       ("e.csv.bz2", None), ("f.csv.xz", None), ("g.xls", None)]:
    table.to_csv(name, index=False, encoding=encoding)`);
    const files = JSON.stringify(artifacts.map(({ bytes }) => bytes.toString('hex')));
    const texts = await session.valueOf(`import bz2, gzip, lzma, zipfile
a, b, c, d, e, f, g = map(bytes.fromhex, ${files})
[a.decode("gbk"), b.decode("utf-16"), gzip.decompress(c).decode(), zipfile.ZipFile(io.BytesIO(d)).read("d.csv").decode(),
 bz2.decompress(e).decode(), lzma.decompress(f).decode(), g.decode()]`);
    expect(texts).toEqual(Array(7).fill("名,f\n'=1+1,=A2*2\n"));
  });
});
