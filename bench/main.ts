import { cpus } from 'node:os';
import { firstResult } from './first-result.js';
import { javascript } from './javascript.js';
import { restore } from './restore.js';
import { Rig } from './rig.js';

/** Each prints its figures, and says whether it met its target. */
const BENCHMARKS = new Map([
  ['first-result', firstResult],
  ['restore', restore],
  ['javascript', javascript],
]);

const names = process.argv.slice(2);
if (names.some((name) => !BENCHMARKS.has(name))) {
  console.error(`Usage: npm run bench -- [${[...BENCHMARKS.keys()].join(' | ')}]`);
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}`);
for (const [name, benchmark] of BENCHMARKS) {
  if (names.length > 0 && !names.includes(name)) continue;
  const rig = new Rig();
  const isMet = await benchmark(rig).finally(() => rig.close());
  if (!isMet) process.exitCode = 1;
}
