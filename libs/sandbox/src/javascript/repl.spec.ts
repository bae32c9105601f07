import { describe, expect, it } from '@jest/globals';
import { RealSandboxes } from '../../../../test/support/real-sandboxes.js';

const sandboxes = new RealSandboxes();

async function lastOf(cells: string[], language = 'javascript') {
  const session = await sandboxes.openJavaScript();
  for (const code of cells.slice(0, -1)) await session.valueOf(code, { language });
  return session.run(cells.at(-1)!, { language });
}

async function valueOf(cells: string[], language?: string) {
  const { value, error } = await lastOf(cells, language);
  expect(error).toBeUndefined();
  return value;
}

describe('a cell', () => {
  it.each<[string, string[], unknown]>([
    ['keeps what it awaited', ['const {qty} = await Promise.resolve({qty: 4})', 'qty * 2'], 8],
    ['declares again', ['const a = 1; class B {}', 'let a = 2; class B { n = a }; new B().n'], 2],
    ['clears a name declared without a value', ['let a = 1', 'let a\n;[typeof a]'], ['undefined']],
    ['shows old functions new values', ['let r = 1; const f = () => r', 'let r = 2', 'f()'], 2],
    [
      'hoists functions',
      ['const n = await f(); async function f() { return 3 }', 'n + await f()'],
      6,
    ],
    [
      'keeps a var from a block, and no let',
      ['{ var a = 1; let b }', '[a, typeof b]'],
      [1, 'undefined'],
    ],
    ['awaits a promise that it ends with', ['async function main() { return 7 }\nmain()'], 7],
    ['ends with an object', ['const a = 1, b = 2\n{ a, b }'], { a: 1, b: 2 }],
    ['ends with an object that could be a block', ['{ total: 5 }'], { total: 5 }],
    ['ends with a real block', ['let a = 1\nif (!a)\n{ a }\nelse\n{ a + 1 }'], 2],
    ['ends with a try', ['try { null.x } catch (e) { e.name }'], 'TypeError'],
    ['has no value after a loop', ['const a = []; for (const n of [1]) a.push(n)'], null],
    ['returns', ['return 1 + 1'], 2],
    ['returns from a loop', ['for (const n of [1, 2]) if (n > 1) return n; else continue\n9'], 2],
    [
      'returns through finally',
      ['try { return 1 } finally { var ran = true }\nran = 0', 'ran'],
      true,
    ],
    [
      'goes past a return not taken',
      ['if (false) return\nconst a = f()\nfunction f() { return 5 }\na'],
      5,
    ],
    ['ignores export', ['export const a = 1; export function f() { return a }', 'f()'], 1],
    ['takes types in JavaScript', ['const a: number[] = [1]; a.length'], 1],
    [
      'adds decimals exactly',
      ['new Decimal("0.1").plus(0.2).times("1e20")'],
      '30000000000000000000',
    ],
    [
      'formats for a locale',
      ['(1234.5).toLocaleString("de-DE", { minimumFractionDigits: 2 })'],
      '1.234,50',
    ],
    ['sorts for a locale', ['["b", "Ä", "a"].sort((x, y) => x.localeCompare(y))'], ['a', 'Ä', 'b']],
    ['lives in UTC', ['new Date(2025, 0, 1).toISOString()'], '2025-01-01T00:00:00.000Z'],
  ])('%s', async (_title, cells, expected) => {
    expect(await valueOf(cells)).toEqual(expected);
  });

  it('that throws keeps what it had set, and shows only its own frames', async () => {
    const session = await sandboxes.openJavaScript();
    const code = 'const kept = 1; console.log("loaded")\nconst first = (r) => r[0].id\nfirst([])';
    expect(await session.run(code)).toMatchObject({
      stdout: 'loaded\n',
      error: {
        code: 'runtime_error',
        line: 2,
        traceback: [
          "TypeError: cannot read property 'id' of undefined",
          '  at <cell 1>, line 2, in first',
          '    const first = (r) => r[0].id',
          '  at <cell 1>, line 3',
          '    first([])',
        ].join('\n'),
      },
    });
    expect(await session.valueOf('kept')).toBe(1);
  });

  it.each([
    ['Promise.reject(new Error("lost")); 1', 'Unhandled rejection: Error: lost'],
    ['setTimeout(() => { throw new Error("late") }, 1)', 'Unhandled rejection: Error: late'],
    ['throw { status: 7 }', 'Uncaught { status: 7 }'],
    ['({ get a() { throw new Error("unread") } })', 'Error: unread'],
  ])('fails on %s', async (code, message) => {
    expect((await lastOf([code])).error).toMatchObject({ code: 'runtime_error', message });
  });

  it('does not fail on a rejection that is handled later in it', async () => {
    const code = 'const p = Promise.reject(1); await new Promise(setImmediate); p.catch(() => 2)';
    expect(await valueOf([code])).toBe(2);
  });
});

describe('TypeScript', () => {
  it.each([
    [
      'types',
      'interface A {\n  a: number\n}\nconst id = <T,>(a: T) => a as T\nthrow Error(id<string>("x"))',
    ],
    ['an enum', 'enum Side {\n  Buy, Sell }\nconst text = `\n${Side.Sell}`\nthrow Error(text)'],
    [
      'a return',
      'class P { constructor(public n: number) {} }\n\nif (!new P(1).n) return\n\nthrow Error()',
    ],
  ])('keeps its line numbers with %s', async (_title, code) => {
    expect((await lastOf([code], 'typescript')).error).toMatchObject({
      code: 'runtime_error',
      line: 5,
    });
  });

  it('keeps enums between cells, and returns', async () => {
    const cells = ['enum Side { Buy, Sell }', 'const s: Side = Side.Sell\nreturn [s, Side[s]!]'];
    expect(await valueOf(cells, 'typescript')).toEqual([1, 'Sell']);
  });
});

describe('values', () => {
  const VALUES = `const loop = { name: 'a' }; loop.self = loop; class Box { size = 1n }
const values = [new Map([['k', 1]]), new Set([1]), new Date(0), 2n ** 64n, new RangeError('far'),
  loop, new Box(), NaN, -Infinity, undefined, new Map([[[1], 2]]), function f() {}]`;

  it('print as Node prints them', async () => {
    const { stdout, stderr } = await lastOf([
      VALUES,
      'values.forEach((v) => console.log(v)); console.warn("%s of %d", "one", 2); console.error([..."ab"])',
    ]);
    expect(stdout.trimEnd().split('\n')).toEqual([
      ...["Map(1) { 'k' => 1 }", 'Set(1) { 1 }', '1970-01-01T00:00:00.000Z'],
      ...['18446744073709551616n', 'RangeError: far', "{ name: 'a', self: [Circular] }"],
      ...['Box { size: 1n }', 'NaN', '-Infinity', 'undefined', 'Map(1) { [ 1 ] => 2 }'],
      '[Function: f]',
    ]);
    expect(stderr).toBe("one of 2\n[ 'a', 'b' ]\n");
  });

  it('become JSON', async () => {
    expect(JSON.stringify(await valueOf([VALUES, 'values']))).toBe(
      '[{"k":1},[1],"1970-01-01T00:00:00.000Z",18446744073709551616,{"name":"RangeError","message":"far"},' +
        '{"name":"a","self":"[Circular]"},{"size":1},null,"-Infinity",null,[[[1],2]],"[Function: f]"]',
    );
  });

  it('say that they were cut', async () => {
    expect(await valueOf(['Array(3000).fill("x".repeat(500))'])).toMatch(/\[value cut: .*\]$/);
  });

  it('are not printed when capture is off', async () => {
    const session = await sandboxes.openJavaScript({ captureConsole: false });
    const execution = await session.run('console.log(1); console.error(2); 3');
    expect(execution).toMatchObject({ stdout: '', stderr: '', value: 3 });
  });

  it('are saved as CSV that no spreadsheet would run', async () => {
    const { artifacts } = await lastOf([
      'bx.save([{ note: "=1+1", n: -1 }, { note: \'a,"b"\', id: 2n ** 60n }], "notes.csv")',
    ]);
    expect(artifacts.map(({ name, bytes }) => [name, bytes.toString()])).toEqual([
      ['notes.csv', '\uFEFFnote,n,id\r\n\'=1+1,-1,\r\n"a,""b""",,1152921504606846976\r\n'],
    ]);
  });

  it('are listed by shape alone', async () => {
    const cells = ['const rows = [{ id: 7 }], f = async (a, b) => a', 'bx.describeVariables()'];
    expect(await valueOf(cells)).toBe('rows: Array(1) of { id }\nf: async function(a, b)');
  });
});

describe('timers', () => {
  it('fire in order, no sooner than asked, and can be cleared', async () => {
    const code = `const seen = [], start = Date.now()
setTimeout(() => seen.push('b'), 20); setTimeout(() => seen.push('a'), 10)
clearTimeout(setTimeout(() => seen.push('never'), 1))
const every = setInterval(() => seen.push('i') > 3 && clearInterval(every), 15)
await new Promise((done) => setTimeout(done, 60))
;[seen.join(''), Date.now() - start >= 60]`;
    expect(await valueOf([code])).toEqual(['aibi', true]);
  });

  it('that are far off do not hold a cell up', async () => {
    const code =
      'setInterval(() => {}, 5); Promise.race([1, new Promise((_, no) => setTimeout(no, 1e6))])';
    expect(await valueOf([code])).toBe(1);
  });
});

describe('the scanner', () => {
  const scan = (code: string, allow: string[] = []) =>
    sandboxes.driver.scan('acme', code, { language: 'javascript', imports: [], allow });

  it.each([
    'const process = { step: 1 }; console.log("eval(require) import", process.step)',
    'const rule = { eval: () => 1 }; rule.eval(); rule.constructor.name',
    'function require(ok) { if (!ok) throw Error() }\nrequire(true)',
    'const rows = await Promise.all([]); return rows.length > 0 ? /import(x)/ : null',
  ])('lets through %s', async (code) => {
    expect(await scan(code)).toBeUndefined();
  });

  it.each([
    [
      '\nimport fs from "node:fs"',
      'scan_rejected',
      'Line 2: "node:fs" cannot be imported (rule: imports)',
    ],
    [
      '\nconst fs = require("fs")',
      'scan_rejected',
      'Line 2: "fs" cannot be required (rule: imports)',
    ],
    [
      '\nnew Function("1")',
      'scan_rejected',
      'Line 2: Function() is not allowed (rule: dynamic-code)',
    ],
    ['1\nlet a = ;', 'syntax_error', 'SyntaxError: Unexpected token'],
  ])('refuses %j', async (source, code, message) => {
    expect(await scan(source)).toMatchObject({ code, message, line: 2 });
  });

  it('lets through what the agent allows', async () => {
    expect(await scan('eval("1")', ['eval'])).toBeUndefined();
  });

  it('refuses code that is nested without end, and goes on', async () => {
    expect(await scan('['.repeat(40_000) + ']'.repeat(40_000))).toMatchObject({
      code: 'syntax_error',
    });
    expect(await scan('const a: number = 1')).toBeUndefined();
  });
});
