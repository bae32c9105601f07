import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FakeHost } from './fake-host.js';

let host: FakeHost;

beforeEach(() => {
  host = new FakeHost();
  host.install('micromamba');
});
afterEach(() => host.remove());

describe('starting the command line', () => {
  it('becomes Node, keeping the folder, arguments and input, also through a symlink', async () => {
    const launcher = join(host.folder, 'link');
    fs.symlinkSync(join(host.checkout, 'bin/bx'), launcher);

    const { child, outcome } = host.start(['run', 'two words', ''], { launcher, input: 'typed' });

    expect((await outcome).cli).toMatchObject({
      pid: String(child.pid),
      cwd: host.folder,
      arguments: `--enable-source-maps|${host.checkout}/dist/apps/cli/src/main.js|run|two words|`,
      stdin: 'typed',
      openFolders: '',
    });
  });

  it.each(['run up', 'serve orchestrator', 'up --help', '--version'])(
    'installs only Node for "%s"',
    async (command) => {
      await host.run(command.split(' '));

      expect(host.calls('micromamba')).toEqual([
        expect.stringMatching(/--override-channels --channel conda-forge nodejs>=24.9,<25$/),
      ]);
    },
  );

  it('installs bubblewrap for "serve proxy", which confines MCP servers', async () => {
    await host.run(['serve', 'proxy']);

    expect(host.calls('micromamba').at(-1)).toMatch(/ bubblewrap$/);
  });

  it('installs the servers for "up" only when it has to start them', async () => {
    const installed = () => host.calls('micromamba').map((call) => call.split(' ').at(-1));

    await host.run(['up'], { env: { DATABASE_URL: 'given', REDIS_URL: 'given' } });
    expect(installed().slice(1)).toEqual(['bubblewrap']);

    await host.run(['up']);
    expect(installed().slice(1)).toEqual(['bubblewrap', 'postgresql=18', 'valkey-server']);
  });

  it("keeps the user's BX_PYTHON", async () => {
    const { cli } = await host.run(['serve', 'worker'], { env: { BX_PYTHON: '/bin/sh' } });

    expect(cli.python).toBe('/bin/sh');
    expect(host.calls().join()).not.toContain('python');
  });

  it('neither installs dependencies nor builds in an installed package', async () => {
    fs.rmSync(join(host.checkout, 'tsconfig.json'));

    expect((await host.run(['help'])).status).toBe(0);
    expect([...host.calls('npm'), ...host.calls('nest')]).toEqual([]);
  });
});

describe('finished work', () => {
  it('is shown the first time and skipped in silence after, even with conda gone', async () => {
    const first = await host.run(['up']);
    const calls = host.calls();
    host.uninstall('micromamba');
    const second = await host.run(['up']);

    expect(first.stderr).toMatch(/^bx: Installing Node 24\.\.\. done/);
    expect(second).toMatchObject({ status: 0, stderr: '' });
    expect(host.calls()).toEqual(calls);
  });

  it('is built again, from an empty dist, when a source changes but not a test', async () => {
    await host.run(['help']);
    host.write('libs/deep/down/b.spec.ts', 'new');
    await host.run(['help']);
    expect(host.calls('nest')).toHaveLength(1);

    host.write('dist/stale.js', '');
    host.write('libs/deep/down/b.ts', 'new');
    await host.run(['help']);
    expect(host.calls('nest')).toHaveLength(2);
    expect(host.calls('npm')).toHaveLength(1);
    expect(fs.existsSync(join(host.checkout, 'dist/stale.js'))).toBe(false);
  });

  it('gets its dependencies again, the dev ones too, when the lock file changes', async () => {
    await host.run(['help']);
    host.write('package-lock.json', 'changed');
    await host.run(['help']);

    expect(host.calls('npm ci --include=dev')).toHaveLength(2);
  });

  it('is done once when two launchers start together', async () => {
    const launch = () => host.run(['help'], { env: { CONDA_SECONDS: '0.5' } });

    const outcomes = await Promise.all([launch(), launch()]);

    expect(outcomes.map(({ status }) => status)).toEqual([0, 0]);
    expect(host.calls().map((call) => call.split(' ')[0])).toEqual(['micromamba', 'npm', 'nest']);
  });
});

describe('unfinished work', () => {
  async function until(condition: () => boolean): Promise<void> {
    for (let tries = 0; tries < 500 && !condition(); tries++) await sleep(20);
    expect(condition()).toBe(true);
  }

  async function startHangingDownload() {
    const launch = host.start(['help'], { env: { CONDA_HANGS: 'yes' } });
    await until(() => host.calls('downloading').length > 0);
    return { ...launch, download: Number(host.calls('downloading')[0]!.split(' ').at(-1)) };
  }

  /** A zombie has no command line. */
  function isRunning(pid: number): boolean {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`).length > 0;
    } catch {
      return false;
    }
  }

  it.each(['SIGINT', 'SIGTERM'] as const)('stops on %s and starts afresh', async (signal) => {
    const { child, outcome, download } = await startHangingDownload();

    child.kill(signal);

    expect(await outcome).toMatchObject({ signal, stdout: '' });
    await until(() => !isRunning(download));
    expect((await host.run(['help'])).status).toBe(0);
    expect(fs.readdirSync(host.cache, { recursive: true }).join()).not.toContain('half-written');
  });

  it('is waited for when its launcher was killed outright', async () => {
    const { child, download } = await startHangingDownload();
    child.kill('SIGKILL');

    const next = host.start(['help'], { env: { CONDA_FAILS: 'if asked again' } });
    let progress = '';
    next.child.stderr!.on('data', (chunk) => (progress += chunk));
    await until(() => progress.includes('Waiting for another set-up'));
    process.kill(download);

    expect((await next.outcome).status).toBe(0);
  });

  it("shows the installer's own error, and is tried again", async () => {
    const failed = await host.run(['help'], { env: { CONDA_FAILS: 'yes' } });

    expect(failed).toMatchObject({ status: 1, stdout: '' });
    expect(failed.stderr).toContain('No route to the channel\nbx: Installing Node 24 failed.');
    expect((await host.run(['help'])).status).toBe(0);
  });
});
