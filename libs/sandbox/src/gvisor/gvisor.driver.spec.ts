import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, readdirSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { describeDriver } from '../../../../test/support/gvisor.js';
import { TestSession } from '../../../../test/support/real-sandboxes.js';
import { atEnd, scratchDir, scratchFile } from '../../../../test/support/scratch.js';
import { startDriver } from '../drivers.js';
import type { DriverOptions } from '../sandbox.js';
import { flagsFor } from './runsc.js';

const gvisor = { runsc: process.env.BX_RUNSC ?? 'runsc' };

function start(options: Partial<DriverOptions>) {
  const python = process.env.BX_PYTHON ?? 'python3';
  return startDriver('gvisor', {
    socketDir: scratchDir(),
    python,
    cgroup: 'auto',
    warmSandboxes: 1,
    gvisor,
    ...options,
  });
}

it('refuses to start without runsc', async () => {
  await expect(start({ gvisor: { ...gvisor, runsc: '/no/runsc' } })).rejects.toMatchObject({
    code: 'sandbox_unavailable',
    message: expect.stringContaining('gVisor (BX_RUNSC=/no/runsc) does not run'),
  });
});

it.each([
  ['-network', []],
  ['-directfs -gofer-network-namespace', ['--directfs=false', '--gofer-network-namespace=new']],
])('turns off the defaults of a runsc that lists %s', async (listed, added) => {
  const runsc = scratchFile('runsc', `#!/bin/sh\necho ${listed} >&2`);
  chmodSync(runsc, 0o755);
  const flags = await flagsFor({ runsc });
  expect(flags.filter((flag) => /directfs|gofer/.test(flag))).toEqual(added);
});

describeDriver('gvisor', 'with runsc', () => {
  it('refuses to start without a cgroup', async () => {
    await expect(start({ cgroup: 'off' })).rejects.toThrow('needs a cgroup for each sandbox');
  });

  it("gives runsc's own reason when no sandbox starts, and leaves nothing behind", async () => {
    const socketDir = scratchDir();
    const driver = await start({ socketDir, gvisor: { ...gvisor, platform: 'abacus' } });
    await expect(driver.warm('acme')).rejects.toThrow(/abacus[^]*docs\/guides\/install\.md/);
    await driver.close();
    expect(readdirSync(socketDir)).toEqual([]);
  });

  it('reaches a proxy that is another user, and another that takes its place', async () => {
    const [socketDir, uid] = [scratchDir(), 1000];
    chownSync(socketDir, uid, uid);
    const driver = await start({ socketDir });
    atEnd(() => driver.close());
    const session = new TestSession(await driver.create('acme', { memoryMb: 512 }));
    atEnd(() => session.sandbox.destroy());

    for (const result of [1, 2]) {
      const listen = `process.setuid(${uid}); const path = process.argv[1]; fs.rmSync(path, { force: true });
        net.createServer((s) => s.once('data', () => s.end('{"result":${result}}\\n')))
          .listen({ path, writableAll: true }, () => console.log('listening'))`;
      const proxy = spawn(process.execPath, ['-e', listen, session.sandbox.socketPath]);
      atEnd(() => proxy.kill());
      await once(proxy.stdout, 'data');
      expect(await session.valueOf('bx.erp.get_total()')).toBe(result);
    }
    expect(readFileSync('/proc/mounts', 'utf8')).not.toContain(`bx-runsc-${process.pid}-`);
  });
});
