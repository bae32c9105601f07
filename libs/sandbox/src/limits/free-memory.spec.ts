import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { freeBytes } from './free-memory.js';
import { scratchDir } from '../../../../test/support/scratch.js';

function cgroup(folder: string, files: Record<string, string>) {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

it("is the least that any enclosing cgroup has left, with the system's file cache as free", () => {
  const pod = cgroup(scratchDir(), {
    'memory.max': '1000\n',
    'memory.current': '900\n',
    'memory.stat': 'anon 600\ninactive_file 200\nactive_file 100\n',
  });
  expect(freeBytes(cgroup(join(pod, 'worker'), { 'memory.max': 'max\n' }))).toBe(400);
});

it('reads the first version of cgroups too', () => {
  const folder = cgroup(scratchDir(), {
    'memory.limit_in_bytes': '1000\n',
    'memory.usage_in_bytes': '900\n',
    'memory.stat': 'inactive_file 1\ntotal_inactive_file 50\ntotal_active_file 0\n',
  });
  expect(freeBytes(folder)).toBe(150);
});
