import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findRecord } from '@bx/audit';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { eventually } from '../support/eventually.js';
import { startModelServer } from '../support/model-server.js';
import { scratchDir, scratchFile } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { openDatabase } from '../support/stored-data.js';

const KILL = 'while True: pass';

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;

function configWith(roles: object) {
  return {
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['admin'] }),
        roles,
        agents: { helper: {}, hasty: { limits: { timeoutMs: 1000 } } },
      },
      globex: { keys: keysFor({ gus: ['admin'] }) },
    },
  };
}

const put = (sessionId: string, name: string, content: string, subject = 'ana') =>
  stack.http(subject, `PUT /v1/sessions/${sessionId}/files/${encodeURIComponent(name)}`, content);

const cli = (subject: string, args: string[], input?: string) =>
  runBx(args, { env: { BX_URL: stack.url, BX_API_KEY: secretOf(subject) }, input });

beforeAll(async () => {
  model = await startModelServer();
  stack = await Stack.start(configWith({ analyst: {} }));
});

describe('uploads', () => {
  it('are at inputs/NAME byte for byte, and are stored encrypted', async () => {
    const session = await stack.session('ana', 'helper');
    const bytes = Buffer.concat([Buffer.from('plain-marker'), Buffer.from([0, 255, 13, 10])]);
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    const name = '台账 2026 (final).csv';

    expect(await stack.as('ana').uploadFile(session.id, name, bytes)).toEqual({
      name,
      path: `inputs/${name}`,
      size: 16,
      sha256,
    });
    await put(session.id, 'empty', '');
    const cell = await session.exec(
      `[open("inputs/${name}", "rb").read().hex(), open("inputs/empty").read()]`,
    );

    expect(cell.value).toEqual([bytes.toString('hex'), '']);
    const stored = await stack.sql('SELECT sealed_bytes FROM files');
    expect(stored.some(({ sealed_bytes }) => sealed_bytes.includes('plain-marker'))).toBe(false);
    expect(await stack.as('bo').audit({ sessionId: session.id })).toContainEqual(
      expect.objectContaining({ kind: 'file.uploaded', subject: 'ana' }),
    );
  });

  it('keep what code did to them through a restore, and reach a fork as they then were', async () => {
    const session = await stack.session('ana', 'hasty');
    await put(session.id, 'a.txt', 'one');
    await put(session.id, 'b.txt', 'kept');
    const first = await session.exec('open("inputs/b.txt", "a").write("!")');
    await eventually(async () => {
      const saved = await stack.sql('SELECT FROM snapshots WHERE cell_id = $1', [first.id]);
      return saved.length > 0;
    });
    await put(session.id, 'a.txt', 'two');
    expect((await session.exec(KILL)).error?.code).toBe('timeout');

    const readBoth = '[open(f"inputs/{name}.txt").read() for name in "ab"]';
    expect((await session.exec(readBoth)).value).toEqual(['two', 'kept!']);
    const fork = await stack.as('ana').forkSession(session.id, first.id);
    expect((await stack.as('ana').execute(fork.id, readBoth)).value).toEqual(['one', 'kept!']);
    const listed = await stack.http('ana', `GET /v1/sessions/${fork.id}/files`);
    expect(listed.json.items).toHaveLength(2);
  });

  it('say so when /tmp has no room, and arrive once it has', async () => {
    const session = await stack.session('ana', 'helper');
    await session.exec('open("filler", "wb").write(bytes(63 * 2**20))');
    await put(session.id, 'big', 'x'.repeat(3_000_000));

    const full = await session.exec('open("filler", "wb").close()');
    expect(full.stderr).toBe('inputs/big is missing: No space left on device.\n');
    expect((await session.exec('len(open("inputs/big").read())')).value).toBe(3_000_000);
  });

  it.each(['../escape', 'a/b', 'a\\b', 'nul\0', 'line\nbreak', '...', '名'.repeat(67)])(
    'refuse the name %j',
    async (name) => {
      const { id } = await stack.session('ana', 'helper');
      expect((await put(id, name, 'x')).json).toMatchObject({ code: 'invalid_request' });
    },
  );

  it("refuse a file or a total over the limit, and anyone but the session's owner", async () => {
    const { id } = await stack.session('ana', 'helper');
    const largest = 'x'.repeat(25_000_000);

    expect((await put(id, 'a', `${largest}x`)).json.code).toBe('too_large');
    expect((await put(id, 'a', largest)).status).toBe(200);
    expect((await put(id, 'b', largest)).status).toBe(200);
    expect((await put(id, 'c', 'x')).json.detail).toBe(
      'This file would take the session over its limit of 50 MB of files.',
    );
    expect((await put(id, 'b', 'smaller')).status).toBe(200);
    expect((await put(id, 'c', 'x', 'bo')).status).toBe(404);
  });

  it("go with `bx run --file` into the run's receipt, and leave with its erasure", async () => {
    const folder = scratchDir();
    const code = `import matplotlib.pyplot as plt
plt.plot([1, 2])
print(open("inputs/ledger.csv").read())`;
    model.script({ calls: [code] }, { text: 'Done.' });
    const file = scratchFile('ledger.csv', 'id,amount\n1,12.50');
    const args = ['--agent', 'helper', '--file', file, '--output-dir', folder, '--json'];
    const run = JSON.parse((await cli('ana', ['run', 'Chart it', ...args])).stdout);

    expect(run.cells[0].stdout).toBe('id,amount\n1,12.50\n');
    await cli('ana', ['artifacts', 'download', run.id, '--output-dir', folder]);
    expect(readdirSync(folder).sort()).toEqual(['figure-1 (2).png', 'figure-1.png']);
    expect(readFileSync(join(folder, 'figure-1.png')).toString('latin1', 1, 4)).toBe('PNG');

    const receipt = scratchFile('r.json', JSON.stringify(await stack.as('bo').receipt(run.id)));
    expect(await cli('bo', ['replay', receipt])).toMatchObject({ exitCode: 0 });

    await stack.as('bo').eraseRun(run.id);
    expect(await stack.sql('SELECT FROM files WHERE session_id = $1', [run.sessionId])).toEqual([]);
  });
});

describe('the output of a running cell', () => {
  it('is recorded, then streamed, and a listener can resume', async () => {
    const session = await stack.session('ana', 'helper');
    const client = stack.as('ana');
    const code = 'import time\nprint("第一步")\ntime.sleep(14)';
    const { id } = await client.execute(session.id, code, { wait: false });

    const events = client.cellEvents(id);
    expect((await events.next()).value).toEqual({
      type: 'cell.output',
      cellId: id,
      stream: 'stdout',
      offset: 0,
      text: '第一步\n',
    });
    expect(await client.getCell(id)).toMatchObject({ status: 'running', stdout: '第一步\n' });
    expect(await client.cancelCell(id)).toMatchObject({ status: 'cancelled', stdout: '第一步\n' });
    expect((await events.next()).value).toMatchObject({ type: 'cell.finished' });
    const kinds = (await stack.as('bo').audit({ cellId: id })).map(({ kind }) => kind);
    expect(kinds).toContain('cell.output');
  });

  it('is printed by `bx exec` once', async () => {
    const code = 'import time\nprint("a")\ntime.sleep(0.8)\nprint("b")';
    const { stdout } = await cli('ana', ['exec', '-', '--agent', 'helper'], code);
    expect(stdout).toBe('a\nb\n');
  });
});

describe('a changed config', () => {
  const recordsOf = async (kind: string) => {
    const db = await openDatabase(stack.databaseUrl, stack.keyring);
    const found = await stack.sql('SELECT tenant, seq FROM audit_records WHERE kind = $1', [kind]);
    return Promise.all(
      found.map(async ({ tenant, seq }) => {
        const { detail, payload } = (await findRecord(db.tenant(tenant), seq))!;
        return { tenant, detail, payload: JSON.stringify(payload) };
      }),
    ).finally(() => db.close());
  };

  it('is refused whole if it is bad, with the cause in the log alone', async () => {
    expect(await stack.reconfigure(configWith({ analyst: { raed: ['*'] } }))).toBe('refused');

    expect(stack.process.stderr).toMatch(/bx\.yaml:\d+.*raed/);
    await eventually(async () => (await recordsOf('config.refused')).length === 2);
    expect(JSON.stringify(await recordsOf('config.refused'))).not.toContain('raed');
    expect((await (await stack.session('ana', 'helper')).exec('1 + 1')).value).toBe(2);
  });

  it('takes effect without a restart, and is audited for the tenant that it touches', async () => {
    const next = configWith({ analyst: { mask: { iban: 'redact' } } });
    Object.assign(next.tenants.acme.agents, { added: {} });
    next.tenants.acme.keys.push(...keysFor({ cy: ['analyst'] }));

    expect(await stack.reconfigure(next)).toBe('reloaded');

    expect((await (await stack.session('cy', 'added')).exec('6 * 7')).value).toBe(42);
    const records = await recordsOf('config.changed');
    expect(records).toMatchObject([
      { tenant: 'acme', detail: { changed: ['keys', 'roles.analyst', 'agents.added'] } },
    ]);
    expect(records[0].payload).toContain('iban');
    const cy = { subject: 'cy', roles: ['analyst'], attributes: {} };
    expect(JSON.parse(records[0].payload).keys.after.at(-1)).toEqual(cy);
    expect(records[0].payload).not.toContain(secretOf('cy'));
  });
});
