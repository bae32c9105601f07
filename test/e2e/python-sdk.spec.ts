import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { type Json, parseJson, toColumns } from '@bx/contract';
import { describe, expect, it } from '@jest/globals';
import { RealSandboxes } from '../support/real-sandboxes.js';

const sandboxes = new RealSandboxes();

const IMPORTS = `import datetime as dt, io, pathlib, numpy as np, pandas as pd
from decimal import Decimal\n`;

type Answer = (params: Record<string, string>) => string | Promise<string>;

const result = (json: string) => `{"result":${json}}`;
const failure = (code: string) => JSON.stringify({ error: { message: 'No.', data: { code } } });

/** Runs code against a socket that the test answers, to see both ends of the wire as text. */
async function exchange(code: string, answer: Answer = () => result('null')) {
  const session = await sandboxes.open();
  const sent: string[] = [];
  const proxy = createServer((socket) => {
    createInterface(socket.unref()).on('line', async (line) => {
      sent.push(/"method":"(.+?)","params":(.*)\}$/.exec(line)!.slice(1).join(' '));
      socket.write(`${await answer(JSON.parse(line).params)}\n`);
    });
  }).listen(session.sandbox.socketPath);
  await once(proxy, 'listening');
  const execution = await session.run(IMPORTS + code);
  proxy.close();
  return { ...execution, sent };
}

describe('arguments', () => {
  it.each([
    ['dt.date(2026, 3, 9)', '"2026-03-09"'],
    ['pd.Timestamp("2026-03-09 08:00+08:00")', '"2026-03-09T08:00:00+08:00"'],
    ['np.datetime64("2026-03-09")', '"2026-03-09"'],
    ['[pd.NaT, pd.NA, dt.timedelta(hours=2)]', '[null,null,"P0DT2H0M0S"]'],
    ['[Decimal("1.10"), Decimal("1E+3"), np.int64(2**53 + 1)]', '[1.10,1000,9007199254740993]'],
    ['[np.float32(0.1), np.float64(0.5), np.bool_(True), np.array(3)]', '[0.1,0.5,true,3]'],
    ['np.array([[0.1], [2]], dtype="float32")', '[[0.1],[2.0]]'],
    ['pd.Series(["a", "a"]).unique()', '["a"]'],
    ['{"k": 1}.keys()', '["k"]'],
    [
      'pd.DataFrame({"id": [2**53 + 1, 2], "v": [0.5, None], "s": ["北", None]})',
      '[{"id":9007199254740993,"v":0.5,"s":"北"},{"id":2,"v":null,"s":null}]',
    ],
    ['"\\ud800"', '"\\ud800"'],
  ])('%s', async (python, json) => {
    expect((await exchange(`bx.erp.op(v=${python})`)).sent).toEqual([`bx.erp.op {"v":${json}}`]);
  });

  it('may be the rows of a table, and may ask for the first few', async () => {
    const { sent } = await exchange(`table = pd.DataFrame({"id": [7]})
bx.erp.op.map(table); bx.erp.op(table.iloc[0]); bx.erp.op.first(np.int64(5), from_=1)`);
    expect(sent.map((line) => line.split(' ')[1])).toEqual([
      '{"writes":[{"operation":"erp.op","arguments":{"id":7}}],"parts":[]}',
      '{"id":7}',
      '{"id":7}',
      '{"from":1,"$first":5}',
    ]);
  });
});

describe('results', () => {
  it('are Decimal where declared, with their places, and nowhere else', async () => {
    const rows = '[{"sum":12.50E0,"rate":0.5},{"sum":3E0,"rate":1e-7},{"rate":1}]';
    const code = 'df = bx.erp.op.frame()\n[repr(df["sum"].tolist()), str(df.rate.dtype)]';
    const { value } = await exchange(code, () => result(rows));
    expect(value).toEqual(["[Decimal('12.50'), Decimal('3'), None]", 'float64']);
  });

  it('are Decimal throughout a field, if one chunk of a list needs it', async () => {
    const chunk = '{"method":"rows","params":{"rows":[{"v":0.5}]}}';
    const last = result('{"streamed":1,"rows":[{"v":0.1234567890123456789}]}');
    const code = 'repr(sum(row["v"] for row in bx.erp.op()))';
    const { value } = await exchange(code, () => `${chunk}\n${last}`);
    expect(value).toBe("Decimal('0.6234567890123456789')");
  });

  it.each(['{"n":"other"}', '7'])(
    'are the same from columns as from rows, beside %s',
    async (odd) => {
      const rows = `[{"id":9223372036854775808,"sum":12.50E0,"v":0.5,"n":1},
      {"id":2,"sum":null,"v":0.1234567890123456789,"n":2}]`.replace(/\s/g, '');
      const columns = JSON.stringify(toColumns(parseJson(rows) as Json[]));
      const part = (name: string, json: string) =>
        `{"method":"${name}","params":{"${name}":${json}}}`;
      const code = `def read(form):
    df = bx.erp.op.frame(form=form)
    return repr([bx.erp.op(form=form), df.to_dict("list"), df.dtypes])
[read("columns"), read("rows")]`;
      const { value } = await exchange(code, ({ form }) => {
        const chunk = form === 'rows' ? part('rows', rows) : part('columns', columns);
        return [chunk, part('rows', `[${odd}]`), chunk, result('{"streamed":5,"rows":[]}')].join(
          '\n',
        );
      });
      const [fromColumns, fromRows] = value as string[];
      expect(fromColumns).toBe(fromRows);
      expect(fromColumns).toContain("'sum': Decimal('12.50'), 'v': Decimal('0.5')");
    },
  );

  it.each(['df["sum"] * 1.13', 'df.nlargest(1, "sum")', 'np.log(df["sum"])'])(
    'come with a hint when %s trips over Decimal',
    async (code) => {
      const { error } = await exchange(`df = bx.erp.op.frame()\n${code}`, () =>
        result('[{"sum":1.5E0}]'),
      );
      expect(error?.hints).toEqual([expect.stringContaining('astype(float)')]);
    },
  );

  it('may be files, which can be read, saved and sent on', async () => {
    const base64 = Buffer.from('n\n7\n').toString('base64');
    const file = JSON.stringify({ $file: { name: 'a.csv', mediaType: 'text/csv', base64 } });
    const code = `file = bx.erp.download()
bx.save(file)
bx.erp.upload(v=file); bx.erp.upload(v=pathlib.Path("a.csv")); bx.erp.upload(v=open("a.csv", "rb"))
[file, file.text(), bx.read_table(file).n[0]]`;
    const { value, sent, artifacts } = await exchange(code, () => result(file));
    expect(value).toEqual(["<bx.File 'a.csv': text/csv, 4 bytes>", 'n\n7\n', 7]);
    expect(sent.slice(1)).toEqual(Array(3).fill(`bx.erp.upload {"v":${file}}`));
    expect(artifacts).toMatchObject([{ name: 'a.csv', bytes: Buffer.from('n\n7\n') }]);
  });
});

it.each([
  ['bx.read_tabel("a.csv")', 'bx.read_table'],
  ['bx.read_excel("a.xlsx")', 'bx.read_table'],
  ['bx.shard["a"] = 1', 'bx.shared'],
  ['bx.erp.op.frist(1)', "'first'"],
])('names what %s may have meant', async (code, nearest) => {
  const { error } = await exchange(code, () => failure('unknown_operation'));
  expect([error?.message, error?.hints].join()).toContain(nearest);
});

it('uses a connection again, but not one that was closed or that failed in mid-reply', async () => {
  const session = await sandboxes.open();
  let connections = 0;
  const proxy = createServer((socket) => {
    const reply = result(String(++connections));
    createInterface(socket).on('line', (line) => {
      if (line.includes('garble')) socket.write(`{"result":\n${result('"stale"')}\n`);
      else if (line.includes('hang_up')) socket.end(`${reply}\n`);
      else socket.write(`${reply}\n`);
    });
  }).listen(session.sandbox.socketPath);
  await once(proxy, 'listening');

  expect((await session.run('[bx.erp.op(), bx.erp.op(), bx.erp.hang_up()]')).value).toEqual([
    1, 1, 1,
  ]);
  expect((await session.run('bx.erp.op()')).value).toBe(2);
  expect((await session.run('bx.erp.garble()')).error).toBeDefined();
  expect((await session.run('bx.erp.op()')).value).toBe(3);
  proxy.close();
});

describe('subagents', () => {
  it('are asked together, and answer in order', async () => {
    const allAsked = Promise.withResolvers<void>();
    let asked = 0;
    const { value, sent } = await exchange(
      'bx.task.map([*map(str, range(19)), {"description": "19", "agent": "b"}], agent="a")',
      async ({ description }) => {
        if (++asked === 20) allAsked.resolve();
        await allAsked.promise;
        return result(description!);
      },
    );
    expect(value).toEqual([...Array(20).keys()]);
    expect(sent).toContain('bx.task.run {"description":"0","agent":"a"}');
    expect(sent).toContain('bx.task.run {"description":"19","agent":"b"}');
  });

  it('raise their failures, or return them on request', async () => {
    const { stdout, error } = await exchange(
      'print(bx.task.map(["x"], return_errors=True)[0].code)\nbx.task("x", schema={"type": "number"})',
      () => failure('task_failed'),
    );
    expect([stdout, error?.code]).toEqual(['task_failed\n', 'task_failed']);
  });
});

describe('bx.shared', () => {
  const TABLE =
    '{"$table":{"columns":["id","sum"],"rows":[[9007199254740993,1.10E0],[null,null]]}}';

  it('reports what a cell set, changed in place or deleted, and not what it read', async () => {
    const shared = { table: TABLE, rates: '{"EUR":1}', old: '1', read: '[1.50]' };
    const execution = await (
      await sandboxes.open()
    ).run(
      `bx.shared["copy"] = bx.shared["table"]; bx.shared["rates"]["CNY"] = 7.1
bx.shared.setdefault("log", []).append(bx.shared["read"][0]); del bx.shared["old"]
1 / 0`,
      { shared },
    );
    expect(execution.shared).toEqual({
      copy: TABLE,
      rates: '{"EUR":1,"CNY":7.1}',
      log: '[1.5]',
      old: null,
    });
  });

  it.each([
    ['object()', 'invalid_arguments'],
    ['"x" * 2**24', 'too_large'],
  ])('refuses %s where it is assigned', async (value, code) => {
    const { error, shared } = await (await sandboxes.open()).run(`bx.shared["a"] = ${value}`);
    expect([error?.code, error?.line, shared]).toEqual([code, 1, undefined]);
  });
});

it("keeps the SDK's objects over a restore, and describes the variables", async () => {
  const original =
    await sandboxes.open(`${IMPORTS}common, ask, file = bx.shared, bx.task, bx.File("a", "x")
df, rows = pd.DataFrame({"id": [1, 2]}), [{"qty": 1}]
def area(r): return r * r`);
  const copy = await sandboxes.copy(original);
  expect(await copy.valueOf('[common is bx.shared, file.content == b"x"]')).toEqual([true, true]);
  expect(await copy.valueOf('bx.describe_variables().splitlines()')).toEqual([
    'common: Shared',
    'ask: Tasks',
    'file: File',
    'df: pandas DataFrame of 2 rows; columns id',
    'rows: list of 1 dicts; keys qty',
    'area: function(r)',
  ]);
});
