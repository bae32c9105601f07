import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { brotliDecompressSync } from 'node:zlib';
import { describe, expect, it } from '@jest/globals';
import type { ExecutionRequest } from '../sandbox.js';
import { SessionSandbox } from '../session-sandbox.js';
import { readableEngines } from './engines.js';
import { RealSandboxes, TestSession } from '../../../../test/support/real-sandboxes.js';

const sandboxes = new RealSandboxes();
const isReadable = (engine: string) => new RegExp(readableEngines(sandboxes.driver)).test(engine);
const version = execFileSync(process.env.BX_PYTHON ?? 'python3', ['-V']).toString();
const itOnItsPython = version.startsWith('Python 3.13.') ? it : it.skip;

describe('after a change of libraries', () => {
  it('a snapshot is still chosen, unless it is of a later format or another Python', () => {
    const { engine } = sandboxes.driver;
    const others = [
      engine.replace(/pandas-\S+/, 'pandas-0.1'),
      engine.replace(/(python-3\.\d+)\S+/, '$1.999'),
      engine.replace(/python-3\.\d+/, 'python-3.1'),
      engine.replace('snapshot-3', 'snapshot-4'),
      `session-1 quickjs-1-0 ${engine}`,
    ];
    expect(others.map(isReadable)).toEqual([true, true, false, false, false]);
  });

  it('variables are restored, and those that no longer load are named', async () => {
    // The file stands for a library, and changes after the session has imported it.
    const original = await sandboxes.open(`import pathlib, sys, numpy as np, pandas as pd
sys.path.append("/tmp"); source = pathlib.Path("library.py")
source.write_text("class Removed: pass\\nclass Changed: pass\\nclass Kept: pass")
import library
before = pd.DataFrame({"n": [1, 2]}); shared = [1]
removed, changed, kept = library.Removed(), library.Changed(), library.Kept(); changed.size = 1
holder = {"shared": shared, "deep": [(removed,)]}; part = holder["deep"]
array = np.array([changed], dtype=object)
class Box: pass
box = Box(); box.content = changed
def default(value=removed): pass
after = [shared, Box()]
source.write_text("class Changed:\\n  def __setstate__(self, state): state['width']\\nclass Kept: pass")`);
    const copy = await sandboxes.open();
    const restored = await copy.restore((await original.snapshot()).chunks, true);

    const because = (cause: string, names: string[]) =>
      names.map((name) => ({ name, reason: expect.stringContaining(cause) }));
    expect(
      restored.ok && restored.lost.toSorted((a, b) => a.reason.localeCompare(b.reason)),
    ).toEqual([
      ...because('Removed', ['removed', 'holder', 'part', 'default']),
      ...because("KeyError: 'width'", ['changed', 'array', 'box']),
    ]);
    expect(
      await copy.valueOf('[int(before.n.sum()), after[0] is shared, type(kept) is library.Kept]'),
    ).toEqual([3, true, true]);
  });
});

// The fixture is what commit bf0ae68 stored, so it must never be made again.
describe('what the first release stored', () => {
  const stored = JSON.parse(
    brotliDecompressSync(readFileSync('test/fixtures/first-release.json.br')).toString(),
  );

  itOnItsPython('opens: a snapshot of both languages, taken with Python 3.13', async () => {
    const { engine, chunks } = stored.snapshot as { engine: string; chunks: string[] };
    expect(isReadable(engine)).toBe(true);
    const javascript = { memoryMb: 64, stackKb: 512, captureConsole: true };
    const sandbox = new SessionSandbox(sandboxes.driver, 'acme', { memoryMb: 512, javascript });
    const source = Readable.from(chunks.map((chunk) => Buffer.from(chunk, 'base64')));
    const other = { isAllowed: true, timeoutMs: 60_000, connect: () => Promise.resolve() };
    const both = { run: (request: ExecutionRequest) => sandbox.run(request, other) };
    const valueOf = (language: string, code: string) =>
      new TestSession(both as never, language).valueOf(code);
    try {
      const restored = await sandbox.restore(engine, { chunks: source, timeoutMs: 60_000 });
      expect(restored).toEqual({ ok: true, lost: [] });
      const python = `[str(order.total()), int(df.amount.sum()), now().timestamp() > began, len(urandom(2)), sleep(0), open("notes.txt").read(), repr(get_orders) == repr(bx.erp.get_orders)]`;
      expect(await valueOf('python', python)).toEqual(['6.20', 4, true, 2, null, 'kept', true]);
      expect(await valueOf('javascript', '[counter(), bx.shared.plant]')).toEqual([42, 'Linz']);
      const refusal = 'try: bx.javascript.counter()\nexcept bx.Error as e: why = e.message\nwhy';
      expect(await valueOf('python', refusal)).toContain('begun by an earlier release');
    } finally {
      await sandbox.destroy();
    }
  });

  it("resumes: a cell's seed and tape give the same values", async () => {
    const { code, seed, clock, value } = stored.cell;
    expect(await (await sandboxes.open()).valueOf(code, { seed, clock })).toEqual(value);
  });
});

// As commit d0fe355 stored it.
itOnItsPython('a snapshot of format 2, taken with Python 3.13, opens', async () => {
  const { engine, chunks } = JSON.parse(
    brotliDecompressSync(readFileSync('test/fixtures/snapshot-2.json.br')).toString(),
  ) as { engine: string; chunks: string[] };
  expect([engine.split(' ')[0], isReadable(engine)]).toEqual(['snapshot-2', true]);
  const session = await sandboxes.open();
  const restored = await session.restore(chunks.map((chunk) => Buffer.from(chunk, 'base64')));
  expect(restored).toEqual({ ok: true, lost: [] });
  const code = `[str(next(iter(orders)).double()), rows[-1]["name"], int(df.id.sum()), lazy["v"].sum(), view.tolist(), pd.get_option("display.max_rows"), open("notes.txt").read()]`;
  expect(await session.valueOf(code)).toEqual([
    '6.20',
    'part 19999',
    199990000,
    5,
    [2, 3, 4, 5],
    7,
    'kept',
  ]);
});
