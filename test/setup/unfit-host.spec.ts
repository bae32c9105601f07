import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { FakeHost } from './fake-host.js';

let host: FakeHost;

beforeEach(() => {
  host = new FakeHost();
  host.install('micromamba');
});
afterEach(() => host.remove());

describe('another operating system', () => {
  it.each([
    ['Darwin', /this is macOS.*limactl start/s],
    ['MINGW64_NT-10.0', /this is Windows.*wsl --install/s],
  ])('is told what works on %s', async (system, advice) => {
    host.define('uname', `echo ${system}`);

    expect(await host.run(['demo'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(advice),
    });
    expect(host.calls()).toEqual([]);
  });

  it("is told about WSL by npm's scripts, where there is no bash", () => {
    const pretend = `Object.defineProperty(process, 'platform', { value: 'win32' })`;
    const script = join(host.checkout, 'setup/refuse-windows.js');

    const { status, stderr } = spawnSync(
      process.execPath,
      ['--import', `data:text/javascript,${pretend}`, script],
      { encoding: 'utf8' },
    );

    expect(status).toBe(1);
    expect(stderr).toContain('wsl --install');
  });
});

describe('a Linux that forbids user namespaces', () => {
  const env = { NO_USER_NAMESPACES: 'yes' };

  it.each([
    ['user/max_user_namespaces', 0, 'user.max_user_namespaces=15000'],
    ['kernel/unprivileged_userns_clone', 0, 'kernel.unprivileged_userns_clone=1'],
    ['kernel/apparmor_restrict_unprivileged_userns', 1, '/bin/bwrap" flags=(unconfined)'],
  ])('is told the remedy for %s = %d, before the servers download', async (name, value, remedy) => {
    host.define('cat', `[ "$1" = /proc/sys/${name} ] && echo ${value}`);

    const { status, stderr } = await host.run(['up'], { env });

    expect(status).toBe(1);
    expect(stderr).toContain('bwrap: setting up uid map: Permission denied');
    expect(stderr).toContain(remedy);
    expect(host.calls().join()).not.toContain('postgresql');
  });

  it("is told Docker's options in a container", async () => {
    host.define('cat', 'false');

    const { stderr } = await host.run(['up'], { env: { ...env, KUBERNETES_SERVICE_HOST: 'set' } });

    expect(stderr).toContain('--security-opt seccomp=unconfined');
  });

  it('still starts the doctor, with bubblewrap for it to examine', async () => {
    const { status, cli } = await host.run(['doctor'], { env });

    expect(status).toBe(0);
    expect(cli.bwrap).toContain(host.cache);
  });
});

describe('a wrong setting', () => {
  it.each([
    ['BX_CACHE_DIR', 'Cannot write to the cache folder /dev/null/x.'],
    ['BX_CONDA', 'BX_CONDA names /dev/null/x, which is not a program.'],
    ['BX_PYTHON', 'BX_PYTHON names /dev/null/x, which is not a program.'],
    ['BX_FONT', 'BX_FONT names /dev/null/x, which is not a file.'],
  ])('of %s is named', async (name, message) => {
    const { status, stderr } = await host.run(['up'], { env: { [name]: '/dev/null/x' } });

    expect(status).toBe(1);
    expect(stderr).toContain(`bx: ${message}\n`);
  });
});
