import { describe, expect, it } from '@jest/globals';
import { RealSandboxes } from '../support/real-sandboxes.js';
import { lines, readAll } from '../support/table-reading.js';

const sandboxes = new RealSandboxes();

/** Rows are separated by " / ". */
const file = (rows: string) => lines(...rows.split(' / '));
const NAMES = 'Customer,Amount / Ash,10 / Elm,20';
const INVOICES = 'Invoice,Customer,Date,Amount / N1,Ash,2026-05-04,10 / N2,Elm,2026-05-18,20';
const SET_ASIDE = 'Set aside as totals';
const IN_DOUBT = 'cannot tell whether they are totals';

describe('a total is set aside', () => {
  const labels = ['Total', 'Totals:', '** Total **', 'Report Total', 'Total (3 rows)', 'TOTAL EUR'];
  labels.push(
    'Gesamtergebnis',
    'Total général',
    'Totale complessivo',
    'Razem',
    'Yhteensä',
    'Итого',
  );
  labels.push('GENEL TOPLAM', 'المجموع', 'Tổng cộng', '合 计', '総計', '합계', 'รวมทั้งสิ้น', '');

  const cases: [string, string, number[]?][] = [
    ...labels.map((label): [string, string] => [
      `as "${label}"`,
      `${NAMES} / Oak,40 / ${label},70`,
    ]),
    ['in an unknown language', `${INVOICES} / N3,Oak,2026-05-20,40 / Iomlán,,,70`],
    ['above the records', 'Customer,Amount / Total,70 / Ash,10 / Elm,20 / Oak,40'],
    ['with a serial number', '序号,客户,Amount / 1,甲,10 / 2,乙,20 / 3,丙,40 / 4,合计,70'],
    ['as a word among ids', 'Doc,Amount / N1,10 / N2,20 / N3,40 / Iomlán,70'],
    [
      'from a bank, below a summary',
      'Text,,Sum / Beginning balance,,5 / Total credits,,70 /  / Date,Text,Amount,Balance / 2026-05-01,Balance as of 1 May,,5 / 2026-05-04,x,10,15 / 2026-05-05,y,20,35 / 2026-05-06,z,40,75',
    ],
    [
      'that shows Total Gas to be a record',
      'Name,Land,Amount / Ash,DE,10 / Total Gas,,20 / Elm,FR,40 / Total,,70',
    ],
    ["as pandas' margin", `${NAMES} / Oak,40 / All,70`],
    [
      'in an unknown language, in the shape of a record',
      'Site,Name,Amount / N,Ash,10 / N,Elm,20 / N,Iomlán,30 / S,Oak,40 / S,Iomlán,40 / Gach,Iomlán,70',
    ],
    [
      'in an unknown language, below a single record',
      'Site,Name,Amount / N,Ash,10 / N,Elm,20 / ,Iomlán,30 / S,Oak,40 / ,Iomlán,40',
    ],
    ['below years', 'Year,Amount / 2024,10 / 2025,20 / 2026,40 / ,70'],
    ['beside a company named Total', `${INVOICES} / N3,Total,2026-05-20,40 / Total,,,70`],
    ['with a count and a mean', `${INVOICES} / Total,,,30 / Average,,,15 / Count,,,2`, [10, 20]],
    ['though it was rounded', 'K,Amount / a,33.33 / b,33.33 / Total,66.67', [33.33, 33.33]],
    ['though it is zero', 'Entry,Account,Amount / J1,Cash,10 / J1,Sales,-10 / ,,0', [10, -10]],
    [
      'for each currency',
      'Doc,Amount,Currency / N1,10,EUR / N2,20,USD / N3,40,EUR / ,50,EUR / Total,20,USD',
    ],
    [
      'for each group, with no label',
      'Site,Doc,Amount / N,N1,10 / N,N2,20 / N,,30 / S,N3,40 / S,,40 / ,,70',
    ],
    [
      'from SAP BW',
      'Site,Item,Amount / N,x,10 / N,y,20 / N,Result,30 / S,x,40 / S,Result,40 / Overall Result,,70',
    ],
    [
      'from a pivot table',
      'Row Labels,Amount / North,30 / Ash,10 / Elm,20 / South,40 / Oak,40 / Grand Total,70',
    ],
    [
      'from Odoo, in nested groups',
      'Number,Customer,Date,Amount / May (3),,,70 / Ash (2),,,30 / I1,Ash,2026-05-04,10 / I2,Ash,2026-05-04,20 / Oak (1),,,40 / I3,Oak,2026-05-05,40',
    ],
    [
      'from Oracle',
      'Supplier,Num,Date,Amount / Ash,71,04-MAY-26,10 / Ash,72,05-MAY-26,20 / Total for Ash Ltd:,,,30 / Oak,73,06-MAY-26,40 / Oak Ltd Total,,,40 / Report Total:,,,70 / *** End of Report ***,,,',
    ],
    [
      'from Xero, with its profit',
      'Profit and Loss /  / Account,Amount / Income, / Sales,10 / Fees,20 / Total Income,30 /  / Costs, / Rent,40 / Total Costs,40 /  / Net Profit,-10',
    ],
    [
      'from Yonyou, with balances and signatures',
      '月,日,凭证号,摘要,Amount,余额 / ,,,上年结转,,5 / 1,2,记-1,收款,10,15 / 1,5,记-2,收款,20,35 / 1,,,本月合计,30,35 / 1,,,本年累计,30,35 / 2,3,记-1,收款,40,75 / 2,,,本月合计,40,75 / 2,,,本年累计,70,75 / 制表人:李,,,审核:王,,',
    ],
    [
      'from SAP, over two pages',
      '04.05.2026  Items  1 / -------------------- / |Doc|Vendor|Amount| / |------------------| / |71 |Ash   |10,00 | / |72 |Ash   |20,00 | / |*  |Ash   |30,00 | / 04.05.2026  Items  2 / |Doc|Vendor|Amount| / |73 |Oak   |40,00 | / |*  |Oak   |40,00 | / |** |      |70,00 |',
    ],
    [
      "with a bank's balances",
      'Date,Text,Amount / 2026-05-01,Opening balance,500 / 2026-05-04,Fee,10 / 2026-05-05,Total Station 9,20 / 2026-05-31,Closing balance,530',
      [10, 20],
    ],
    [
      "with an invoice's tax",
      'Item,Qty,Price,Amount / Pin,2,5,10 / Cap,4,5,20 / ,,Subtotal,30 / ,,VAT,6 / ,,Total due,36',
      [10, 20],
    ],
  ];
  const read = readAll(
    sandboxes,
    cases.map(([, rows]) => file(rows)),
  );

  it.each(cases.map(([name, rows, amounts]) => ({ name, rows, amounts })))('$name', (one) => {
    const { columns, notes } = read(file(one.rows));
    expect(columns?.Amount).toEqual(one.amounts ?? [10, 20, 40]);
    expect(notes).toContain(SET_ASIDE);
    expect(notes).not.toMatch(/cannot tell|do not add up/);
  });
});

describe('a record is kept', () => {
  const cases: [string, string, string][] = [
    ['that equals the sum', `${INVOICES} / N3,Oak,2026-05-20,30`, ''],
    ['of Total, that equals the sum', `${INVOICES} / N3,Total,2026-05-20,30`, ''],
    ['of Total SA', `${NAMES} / Total SA,30`, ''],
    ['of TotalEnergies', `${NAMES} / TotalEnergies,7`, ''],
    ['of the audit department', '部门,Amount / 设计,10 / 审计,10 / 会计,7', ''],
    [
      'that continues an invoice',
      'Doc,Customer,Item,Amount / N1,Ash,x,10 / ,,y,10 / N2,Elm,x,5',
      '',
    ],
    ['that has no name', 'Doc,Name,Amount / N1,Ash,10 / N2,,20 / N3,Oak,7', ''],
    ['that lacks its customer', `${INVOICES} / N3,,2026-05-20,30`, IN_DOUBT],
    [
      'of Total Gas, with a gap',
      'Name,Land,Amount / Ash,DE,10 / Total Gas,,7 / Elm,FR,20',
      IN_DOUBT,
    ],
    ['of New Balance', 'Name,Land,Amount / Ash,DE,10 / New Balance,,7 / Elm,FR,20', IN_DOUBT],
    ['rated Average', 'Name,Rating,Amount / Ash,Good,10 / Oak,Average, / Elm,Poor,20', ''],
    ['of Page Industries, with no amount', `${NAMES} / Page Industries,`, ''],
    ['numbered with a hash, with no amount', 'Order,Amount / #1,10 / #2,20 / #3,', ''],
    ['of Total, in two columns', `${NAMES} / Total,7`, IN_DOUBT],
    ['of Total Energies, that equals the sum', `${NAMES} / Total Energies,30`, IN_DOUBT],
    ['that may be a total in an unknown language', `${NAMES} / Iomlán,30`, IN_DOUBT],
    ['that may be the total of hidden rows', `${INVOICES} / ,,,95`, IN_DOUBT],
    ['of a parent account', 'Account,Amount / 1122,30 / 1122.01,10 / 1122.10,20', IN_DOUBT],
  ];
  const read = readAll(
    sandboxes,
    cases.map(([, rows]) => file(rows)),
  );

  it.each(cases)('%s', (_, rows, note) => {
    const { columns, notes } = read(file(rows));
    expect(columns?.Amount).toHaveLength(3);
    expect(notes).toEqual(note ? expect.stringContaining(note) : '');
  });
});

describe('rows that only arithmetic marks are named', () => {
  const cases = [
    ['Amount / 10.15 / 20.25 / 40.5 / 70.9', [3]],
    ['Doc,Name,Amount / N1,Ash,10 / N2,Elm,20 / N3,Oak,41 / 3,3,71', [3]],
    ['Line,Amount / Sales,900 / Goods,-400 / Margin,500 / Rent,-120 / EBIT,380', [2, 4]],
    ['Site,Name,Amount / N,Ash,10 / N,Elm,20 / N,Iomlán,30 / S,Oak,40 / S,Iomlán,40', [2, 4]],
    ['Site,Name,Amount / N,Ash,15 / N,Iomlán,15 / S,Oak,40 / S,Iomlán,40', [1, 3]],
    ['Site,Name,Amount / N,Ash,15 / N,Iomlán,15 / S,Oak,40 / S,Iomlán,40 / X,Y,55', [1, 3, 4]],
  ] as const;
  const journal = file('Side,Amount / Debit,15 / Credit,15 / Debit,40 / Credit,40');
  const read = readAll(sandboxes, [...cases.map(([rows]) => file(rows)), journal]);

  it.each(cases)('%s', (rows, positions) => {
    expect(read(file(rows)).notes).toContain(`df.drop([${positions.join(', ')}])`);
  });

  it('but not the two sides of a journal', () => {
    expect(read(journal)).toMatchObject({ columns: { Amount: [15, 15, 40, 40] }, notes: '' });
  });
});

describe('a first column with decimals', () => {
  const cases = [
    ['Period,N / 2025.09,1 / 2025.10,2', ['2025.09', '2025.10']],
    ['Clause,N / 1.9,1 / 1.10,2', ['1.9', '1.10']],
    ['Period,N / 1200.50,1 / 3400.25,2', [1200.5, 3400.25]],
    ['Revenue,Site / 1200.50,North / 3400.10,South', [1200.5, 3400.1]],
    ['Omzet,Site / 3400.10,North / 1200.50,South', [3400.1, 1200.5]],
    ['Sum,Site / \u200e-5.50,North / \u200f7.00,South', [-5.5, 7]],
  ] as const;
  const read = readAll(
    sandboxes,
    cases.map(([rows]) => file(rows)),
  );

  it.each(cases)('holds codes or amounts: %s', (rows, values) => {
    expect(Object.values(read(file(rows)).columns!)[0]).toEqual(values);
  });
});

describe('rows that are set aside', () => {
  const report = file(
    ',Type,Amount / Ash,, / ,Invoice,10 / ,Invoice,20 / Total for Ash,,30 / Oak,, / ,Invoice,40 / Total for Oak,,40 / TOTAL,,70',
  );
  const sources = {
    report,
    totals: `${report}, only_totals=True`,
    whole: `${report}, keep_footer=True`,
    first: `"K,Doc,Amount\\n" + "a,N1,1\\nb,N2,2\\nSubtotal,,3\\n" * 900, nrows=1000`,
    sections: file('Account,Amount / Income, / Sales,10 / Fees,20 / Total Income,30'),
    unequal: file(`${INVOICES} / Total,,,95`),
    doubtful: file(`Title / ${NAMES} / Total,7`),
  };
  const read = readAll(sandboxes, Object.values(sources));

  it('stay available', () => {
    expect(read(sources.totals).columns?.Amount).toEqual([30, 40, 70]);
    expect(read(sources.whole).columns?.Amount).toHaveLength(8);
  });

  it('leave their group with each record', () => {
    expect(read(report).columns?.column_1).toEqual(['Ash', 'Ash', 'Oak']);
    expect(read(sources.sections).columns?.group).toEqual(['Income', 'Income']);
  });

  it('do not count towards nrows', () => {
    expect(read(sources.first).columns?.Amount).toHaveLength(1000);
  });

  it('are checked against the records', () => {
    expect(read(sources.unequal).notes).toContain('Totals that the rows do not add up to: line 4.');
  });

  it('are left to the caller when in doubt', () => {
    expect(read(sources.doubtful).notes).toContain('line 5. If so, df.drop([2]).');
  });
});

it('gets the sum of random reports right, or says that it may not have', async () => {
  const session = await sandboxes.open();
  const outcomes = await session.valueOf(`import collections, contextlib, io, random
chance = random.Random(5)
outcomes = collections.Counter()
for _ in range(300):
    keys = chance.choice([["Doc", "Name", "Date"], ["Site", "Doc", "Date", "Unit"], ["Site", "Name"]])
    label = chance.choice(["{} Total", "Total {}", "Subtotal", "*", "", "Iomlán {}"])
    is_on_top = chance.random() < 0.2
    def total(name, cents):
        return [name, *("EUR" if key == "Unit" else "" for key in keys[1:]), f"{cents / 100:.2f}"]
    rows, amounts = [[*keys, "Amount"]], []
    for site in ["North", "South", "East"][: chance.randint(2, 3)]:
        group = [chance.randint(-2000, 99999) for _ in range(chance.randint(2, 5))]
        records = []
        for cents in group:
            amounts.append(cents)
            cells = {"Doc": f"N{len(amounts)}", "Name": chance.choice(["Ash", "Elm", "Oak", "Total"]),
                     "Date": f"2026-05-{chance.randint(1, 28):02}", "Site": site, "Unit": "EUR"}
            records.append([*(cells[key] for key in keys), f"{cents / 100:.2f}"])
        subtotal = [total(label.format(site), sum(group))]
        rows += subtotal + records if is_on_top else records + subtotal
    if chance.random() < 0.5:
        rows.append(total(chance.choice(["Total", "合计", ""]), sum(amounts)))
    with contextlib.redirect_stderr(io.StringIO()) as notes:
        df = bx.read_table("\\n".join(map(",".join, rows)).encode())
    is_right = [round(amount * 100) for amount in df["Amount"]] == amounts
    is_told = "cannot tell" in notes.getvalue() or "do not add up" in notes.getvalue()
    outcomes["right" if is_right else "told" if is_told else "wrong"] += 1
[outcomes["right"] > 285, outcomes["wrong"]]`);
  expect(outcomes).toEqual([true, 0]);
});
