import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { eventually } from '../../../../test/support/eventually.js';
import { describeDriver } from '../../../../test/support/gvisor.js';
import { TestSession } from '../../../../test/support/real-sandboxes.js';
import { scratchDir } from '../../../../test/support/scratch.js';
import { startDriver } from '../drivers.js';
import { childrenOf, descendantsOf, procField } from '../process-tree.js';
import type { SandboxDriver } from '../sandbox.js';

const read = (path: string) => readFileSync(path, 'utf8').trim();

for (const [name, cgroup] of [
  ['namespaces', 'auto'],
  ['namespaces', 'off'],
  ['gvisor', 'auto'],
] as const) {
  describeDriver(name, `a JavaScript host under ${name}, with cgroups ${cgroup},`, () => {
    let driver: SandboxDriver;
    let first: TestSession;
    let host: number;

    async function open(memoryMb = 2) {
      const settings = { memoryMb, stackKb: 512, captureConsole: true };
      return new TestSession(await driver.createJavaScript('acme', settings), 'javascript');
    }

    beforeAll(async () => {
      const python = process.env.BX_PYTHON ?? 'python3';
      driver = await startDriver(name, {
        socketDir: scratchDir(),
        python,
        cgroup,
        warmSandboxes: 0,
      });
      const before = childrenOf(process.pid);
      first = await open();
      host = childrenOf(process.pid).find((pid) => !before.includes(pid))!;
    });
    afterAll(() => driver.close());

    it('is killed before the platform', () => {
      const scores = descendantsOf(host).map((pid) => read(`/proc/${pid}/oom_score_adj`));
      expect(new Set(scores)).toEqual(new Set(['1000']));
    });

    if (name === 'namespaces') {
      it('has rlimits, the syscall filter and no devices', () => {
        const node = descendantsOf(host).at(-1)!;
        const hard = (limit: string) =>
          Number(new RegExp(`${limit} +\\S+ +(\\S+)`).exec(read(`/proc/${node}/limits`))![1]);
        expect(hard('core file size')).toBe(0);
        expect(hard('open files')).toBeLessThanOrEqual(32_768);
        expect(hard('processes')).toBeLessThanOrEqual(4096);
        expect(procField(node, 'status', 'Seccomp')).toBe('2');
        expect(existsSync(`/proc/${node}/root/dev`)).toBe(false);
      });
    }

    it('is ended when a reply outgrows its memory, and then replaced', async () => {
      // This reply never ends, so it waits outside the heap that QuickJS limits.
      const part = Buffer.alloc(2 ** 20, 'x');
      const proxy = createServer((socket) => {
        const flood = () => {
          while (socket.write(part));
        };
        socket
          .on('error', () => undefined)
          .on('drain', flood)
          .once('data', flood);
      }).listen(first.sandbox.socketPath);
      await once(proxy, 'listening');
      const { error } = await first.run('await bx.erp.getOrders()');
      proxy.close();
      expect(error?.code).toBe('out_of_memory');
      await eventually(() => !existsSync(`/proc/${host}`));
      expect(await (await open()).valueOf('6 * 7')).toBe(42);
    });

    it('has room for sessions that each fill their heap', async () => {
      const sessions = await Promise.all([open(400), open(400)]);
      const fill = 'const data = new Uint8Array(350 * 2 ** 20).fill(1); data[9]';
      expect(await Promise.all(sessions.map((one) => one.valueOf(fill)))).toEqual([1, 1]);
    });
  });
}
