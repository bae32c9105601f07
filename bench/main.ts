import { cpus } from 'node:os';
import { audit } from './audit.js';
import { examples } from './examples.js';
import { firstResult } from './first-result.js';
import { javascript } from './javascript.js';
import { masks } from './masks.js';
import { openApiImport } from './openapi-import.js';
import { restore } from './restore.js';
import { Rig } from './rig.js';

/** Each prints its figures, and says whether it met its target. */
const BENCHMARKS = new Map([
  ['first-result', firstResult],
  ['restore', restore],
  ['javascript', javascript],
  ['audit', audit],
  ['examples', examples],
  ['masks', masks],
  ['openapi-import', openApiImport],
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
