import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { FakeHost } from './fake-host.js';

const worker = ['serve', 'worker'];
let host: FakeHost;

beforeEach(() => {
  host = new FakeHost();
  host.install('node', 'npm', 'apt-get', 'sudo');
  host.define('id', 'echo 1000');
});
afterEach(() => host.remove());

describe('without conda', () => {
  it('uses the programs that are installed', async () => {
    host.install('bwrap');

    expect((await host.run(worker)).status).toBe(0);
    expect(host.calls().map((call) => call.split(' ')[0])).toEqual(['npm', 'nest']);
  });

  it('prints the command instead of using sudo when there is no terminal', async () => {
    const { status, stderr } = await host.run(worker, { input: 'y\n' });

    expect(status).toBe(1);
    expect(stderr).toContain('bx: Missing: bubblewrap (bwrap).');
    expect(stderr).toMatch(/^ {2}sudo sh -c '.*apt-get install .* bubblewrap'$/m);
    expect(host.calls()).toEqual([]);
  });

  it.each(['n\n', '\n'])('does not use sudo when the answer is %j', async (input) => {
    const { status, stdout } = await host.run(worker, { terminal: true, input });

    expect(status).toBe(1);
    expect(stdout).toContain('Nothing was installed.');
    expect(host.calls()).toEqual([]);
  });

  it('uses sudo when the answer is yes', async () => {
    const { status } = await host.run(worker, { terminal: true, input: 'y\n' });

    expect(status).toBe(0);
    expect(host.calls('sudo')).toEqual([expect.stringMatching(/apt-get install .* bubblewrap$/)]);
  });

  it('installs without sudo as root', async () => {
    host.define('id', 'echo 0');

    expect((await host.run(worker)).status).toBe(0);
    expect(host.calls('apt-get install')).toHaveLength(1);
    expect(host.calls('sudo')).toEqual([]);
  });

  it("names what is still too old after the system's packages are installed", async () => {
    host.define('id', 'echo 0');
    host.define('initdb', 'true');
    host.define('postgres', 'echo "postgres (PostgreSQL) 15.0"');
    host.define('redis-server', 'echo "Redis server v=6.0.16"');

    const { status, stderr } = await host.run(['up']);

    expect(status).toBe(1);
    expect(stderr).toContain("This system's packages do not provide: Valkey, or Redis 6.2");
  });

  it('names what is missing when there is no package manager', async () => {
    host.uninstall('apt-get');

    const { status, stderr } = await host.run(worker);

    expect(status).toBe(1);
    expect(stderr).toContain('Missing: bubblewrap (bwrap).\nbx: No known package manager');
  });

  it('fetches Node when the installed one is too old, and refuses other bytes', async () => {
    const { status, stderr } = await host.run(['help'], { env: { NODE_VERSION: '24.8.0' } });

    expect(status).toBe(1);
    expect(stderr).toMatch(/node-linux-\w+@24\S+ does not have the pinned hash/);
  });

  it('still starts the doctor when a program is missing', async () => {
    expect((await host.run(['doctor'])).cli).toMatchObject({ bwrap: '' });
  });
});
