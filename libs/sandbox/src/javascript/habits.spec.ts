import { expect, it } from '@jest/globals';
import { RealSandboxes } from '../../../../test/support/real-sandboxes.js';

const sandboxes = new RealSandboxes();

const ABC = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';

/** As the worker does it: the scanner first. */
async function attempt(code: string, language = 'javascript') {
  const error = await sandboxes.driver.scan('acme', code, { language, imports: [], allow: [] });
  if (error) return { error, value: null, stdout: '', stderr: '' };
  return (await sandboxes.openJavaScript()).run(code, { language });
}

it.each<[string, unknown]>([
  ['async () => { return 7; }', 7],
  ['const n = 7\nasync () => n;', 7],
  ['(async () => 7)', 7],
  ['// Sum\nasync function () { return 7 };', 7],
  ['async (bx): Promise<string> => typeof bx.search', 'function'],
  ['(n) => n', '[Function: (anonymous)]'],
  ['const f = () => 7; f', '[Function: f]'],
  ['export default async function () { return 7 }', 7],
  ['export default async function main() { return 7 }', 7],
  ['let runs = 0; export default function main() { return ++runs }\nmain()', 1],
  ['function main() { return 7 }\nexport default main;', 7],
  ['export default ({ n: 7 });', { n: 7 }],
  ['"use strict"; const n = 7; return n', 7],
  ['import Decimal from "decimal.js"\nnew Decimal("0.1").plus(0.2)', '0.3'],
  ['import { Decimal as D } from "decimal.js"; const n: number = 1; return new D(n)', '1'],
  ['const { default: D } = await import("decimal.js"); D === Decimal', true],
  [
    'import bx, { tools, erp } from "bx"; [typeof bx.shared, typeof erp.getOrders]',
    ['object', 'function'],
  ],
  ['import * as util from "node:util"; util.format("%s: %o", "a", [1])', 'a: [ 1 ]'],
  ['import { setTimeout } from "timers/promises"; await setTimeout(1, 7)', 7],
  [
    'const crypto = require("crypto"); crypto.createHash("sha256").update("a").update("bc").digest("hex")',
    ABC,
  ],
  [
    'Buffer.from(await crypto.subtle.digest("SHA-256", new TextEncoder().encode("abc"))).toString("hex")',
    ABC,
  ],
  [
    'crypto.createHmac("md5", "key").update("The quick brown fox jumps over the lazy dog").digest("hex")',
    '80070713463e7749b90c2dc24911e275',
  ],
  ['[crypto.randomUUID().length, crypto.randomBytes(4).toString("hex").length]', [36, 8]],
  [
    '[Buffer.from("é?>").toString("base64"), Buffer.from("w6k_Pg", "base64url").toString()]',
    ['w6k/Pg==', 'é?>'],
  ],
  [
    '[Buffer.byteLength("é"), `${Buffer.concat([Buffer.from("a"), Buffer.from([98])])}`]',
    [2, 'ab'],
  ],
  ['[atob(btoa("a")), new TextDecoder().decode(new TextEncoder().encode("é"))]', ['a', 'é']],
  [
    'structuredClone({ at: new Date(0), seen: new Set([1]) })',
    { at: '1970-01-01T00:00:00.000Z', seen: [1] },
  ],
  ['new URL("../b?q=a b", "https://erp.example/x/y/z")', 'https://erp.example/x/b?q=a%20b'],
  ['new URL("https://erp.example/?n=7").searchParams.get("n")', '7'],
  [
    'const u = new URL("https://erp.example/"); u.searchParams.set("n", 7); u.href',
    'https://erp.example/?n=7',
  ],
  ['`${new URLSearchParams({ q: "a&b", n: 1 })}`', 'q=a%26b&n=1'],
  ['Object.fromEntries(new URLSearchParams("a=1&b=2"))', { a: '1', b: '2' }],
  [
    'const t = performance.now(); await new Promise((r) => setTimeout(r, 20)); performance.now() - t >= 15',
    true,
  ],
  [
    'new Decimal("1234.5").toLocaleString("en-US", { style: "currency", currency: "USD" })',
    '$1,234.50',
  ],
  [
    'Intl.DateTimeFormat("en", { timeZone: "Asia/Tokyo", hour: "numeric" }).formatToParts(new Date(0))[0].value',
    '9',
  ],
  ['Intl.DateTimeFormat().resolvedOptions().timeZone', 'UTC'],
  ['new Intl.RelativeTimeFormat("en").format(-3, "day")', '3 days ago'],
  ['new Intl.ListFormat("en").format(["a", "b"])', 'a and b'],
  ['new Intl.DisplayNames("en", { type: "region" }).of("AT")', 'Austria'],
  ['[URL.canParse("no"), new URL("https://a.example:8/").port]', [false, '8']],
  ['import { format } from "util"\nenum E { A }\nreturn format(E.A as number)', '0'],
  ['Object.groupBy([1, 2, 3], (n) => n % 2)', { 0: [2], 1: [1, 3] }],
  ['const process = { stdout: 7 }; process.stdout', 7],
])('%s', async (code, expected) => {
  const { value, error } = await attempt(code);
  expect([error, value]).toEqual([undefined, expected]);
});

it('prints through process.stdout and console.table', async () => {
  const { stdout } = await attempt('process.stdout.write("a"); console.table([{ n: 1 }])');
  expect(stdout).toBe('a(index) | n\n0 | 1\n');
});

it('says that a lone declaration has not run', async () => {
  expect(await attempt('async function main() { throw Error() } // Done')).toMatchObject({
    value: null,
    stderr: 'main is defined, and has not run. To run it: await main()\n',
  });
});

it('keeps its line numbers past an import', async () => {
  const { error } = await attempt(
    'import {\n  URL\n} from "url"\nexport default\n() => null.x',
    'typescript',
  );
  expect(error).toMatchObject({ code: 'runtime_error', line: 5 });
});

it.each([
  ['await fetch("orders")', 'bx.search'],
  ['import fs from "node:fs"', 'bx.save'],
  ['fs.readFileSync("a.csv")', 'bx.read_table'],
  ['await bx.readTable("a.xls")', 'in Python with bx.read_table'],
  ['const _ = require("lodash")', 'Object.groupBy'],
  ['_.sum([1])', 'Object.groupBy'],
  ['await import("dayjs")', 'Intl.DateTimeFormat'],
  ['require("left-pad")', 'decimal.js'],
  ['import { promisify } from "util"', 'only inspect, format'],
  ['process.env.HOME', 'no process or environment'],
  ['module.exports = {}', 'nothing to export'],
  ['print(1)', 'console.log'],
])('%s is told of %s', async (code, advice) => {
  const { error } = await attempt(code);
  expect([error?.message, ...(error?.hints ?? [])].join(' ')).toContain(advice);
});
