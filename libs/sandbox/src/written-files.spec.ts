import { expect, it } from '@jest/globals';
import { describeDriver } from '../../../test/support/gvisor.js';
import { RealSandboxes } from '../../../test/support/real-sandboxes.js';
import type { Execution } from './sandbox.js';

const WRITE = `import os, pathlib
def write(path, text="x"):
    pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(path).write_text(text)`;

function filesOf({ artifacts, error }: Execution) {
  expect(error).toBeUndefined();
  return Object.fromEntries(artifacts.map(({ name, bytes }) => [name, bytes.toString()]));
}

for (const driver of ['namespaces', 'gvisor']) {
  describeDriver(driver, `the files that a cell writes on ${driver}`, () => {
    const sandboxes = new RealSandboxes(driver);

    it('are delivered when new or different, and not again after a restore', async () => {
      const session = await sandboxes.open(WRITE);
      const inputs = [{ id: '1', name: 'in.txt', size: 2, read: async () => Buffer.from('up') }];
      const first = `write("a.txt", "1"); write("out/deep/b.txt"); write(".cache/c.txt")
write("/mnt/data/out.txt", open("/mnt/data/in.txt").read())
write("gone.txt"); os.remove("gone.txt")`;
      expect(filesOf(await session.run(first, { inputs }))).toEqual({
        'a.txt': '1',
        'b.txt': 'x',
        'out.txt': 'up',
      });
      const second = 'write("a.txt", "2"); write("out/deep/b.txt"); os.stat("/mnt/data/out.txt")';
      expect(filesOf(await session.run(second))).toEqual({ 'a.txt': '2' });

      const restored = await sandboxes.copy(session);
      const third = 'write("copy.txt", open("/mnt/data/out.txt").read() + open("a.txt").read())';
      expect(filesOf(await restored.run(third, { inputs }))).toEqual({ 'copy.txt': 'up2' });
    });

    it('never come through a link or a pipe', async () => {
      const session = await sandboxes.open(WRITE);
      const cell = await session.run(`import socket
os.symlink(os.__file__, "file.txt"); os.symlink("/opt/bx", "folder"); os.symlink(".", "loop")
socket.socket(socket.AF_UNIX).bind("socket"); write("/mnt/data/real.txt")`);
      expect(filesOf(cell)).toEqual({ 'real.txt': 'x' });
      expect(cell.stderr).toContain('file.txt was not given to the user. It is a link.');
    });

    if (driver === 'gvisor') return;

    it('get names that are safe and differ', async () => {
      const session = await sandboxes.open(WRITE);
      const cell = await session.run(`write("q1/r.txt", "1"); write("q2/r.txt", "2")
write("at 10:30.txt", "3"); write("at 10?30.txt", "4"); write("n" * 200 + ".txt", "5")
open(b"\\xff.txt", "w").close()`);
      expect(filesOf(cell)).toEqual({
        'q1-r.txt': '1',
        'q2-r.txt': '2',
        'at 10_30.txt': '3',
        'at 10_30-1.txt': '4',
        [`${'n'.repeat(93)}.txt`]: '5',
        '_.txt': '',
      });
    });

    it('come once and as they were left, beside bx.save and figures', async () => {
      const session = await sandboxes.open(WRITE);
      const { artifacts, error } = await session.run(`import csv, matplotlib.pyplot as plt
write("out/a.txt"); bx.save("out/a.txt")
bx.save("old", "b.txt"); write("b.txt", "newer")
bx.save("c", "/mnt/data/c.txt"); assert open("/mnt/data/c.txt").read() == "c"
rows = csv.writer(open("unclosed.csv", "w")); rows.writerow([1, 2])
plt.plot([1, 2]); plt.title("Sales"); plt.savefig("sales.png"); plt.show()
1 / 0`);
      expect(error?.message).toContain('ZeroDivisionError');
      expect(artifacts.map(({ name, summary }) => `${name}: ${summary}`)).toEqual([
        'a.txt: 1 bytes',
        'b.txt: 5 bytes',
        'c.txt: 1 bytes',
        'sales.png: a chart: Sales',
        'unclosed.csv: 5 bytes',
      ]);
    });

    it('are named on stderr when past a limit, and can be saved later', async () => {
      const session = await sandboxes.open(WRITE);
      const cell = await session.run(`open("0.bin", "wb").truncate(10**12)
for n in range(10, 45): write(f"{n}.txt")`);
      expect(Object.keys(filesOf(cell))).toHaveLength(20);
      expect(cell.stderr).toMatch(/^0\.bin was not given to the user\. .* the limit is 20 MB\.\n/);
      expect(cell.stderr).toContain('30.txt was not given to the user. A cell keeps at most 20');
      expect(cell.stderr).toContain('Nor were 6 more files.');

      const later = await session.run('bx.save("44.txt")');
      expect([filesOf(later), later.stderr]).toEqual([{ '44.txt': 'x' }, '']);
    });
  });
}
