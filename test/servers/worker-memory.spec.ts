import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { ownCgroup } from '../../libs/sandbox/src/limits/cgroup-layout.js';
import { descendantsOf } from '../../libs/sandbox/src/process-tree.js';
import { eventually } from '../support/eventually.js';
import { atEnd } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';

const MB = 2 ** 20;

/** Stands for a container: a memory limit around bx, in which it is told to make no cgroups. */
function makeContainer() {
  try {
    const folder = join(ownCgroup('memory'), `bx-test-${process.pid}`);
    mkdirSync(folder);
    atEnd(() =>
      eventually(() =>
        rmdir(folder).then(
          () => true,
          () => false,
        ),
      ),
    );
    return folder;
  } catch {
    return undefined;
  }
}

const container = makeContainer();

(container ? it : it.skip)(
  'never reaches the limit of its container (needs a writable cgroup v1)',
  async () => {
    const acme = {
      keys: keysFor({ ana: ['admin'] }),
      agents: { a: { limits: { memoryMb: 256 } } },
    };
    const stack = await Stack.start({ tenants: { acme } }, { env: { BX_CGROUP: 'off' } });
    expect(stack.process.stderr).toContain(
      'No cgroup can be made for a sandbox (BX_CGROUP is off)',
    );
    // Only what is taken from now on is charged. The eight cells would take 1,600 MB together.
    writeFileSync(join(container!, 'memory.limit_in_bytes'), String(1200 * MB));
    const { pid } = stack.process.child;
    for (const one of [pid!, ...descendantsOf(pid!)])
      writeFileSync(join(container!, 'cgroup.procs'), String(one));

    const hold = 'import time\nheld = b"x" * 200_000_000\ntime.sleep(0.3)\ndel held\n"done"';
    const overrun = 'parts = []\nwhile True: parts.append(b"x" * 10_000_000)';
    const cells = await Promise.all(
      [overrun, ...Array(8).fill(hold)].map(async (code) =>
        (await stack.session('ana', 'a')).exec(code),
      ),
    );

    expect(cells.map(({ error, value }) => error?.code ?? value)).toEqual([
      'out_of_memory',
      ...Array(8).fill('done'),
    ]);
    expect(readFileSync(join(container!, 'memory.oom_control'), 'utf8')).toContain('oom_kill 0');
  },
);
