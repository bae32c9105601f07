import { runNamed } from './run-named.js';
import { fairness } from './load/fairness.js';
import { inputLimits } from './load/input-limits.js';
import { overload } from './load/overload.js';
import { soak } from './load/soak.js';

await runNamed('npm run load', { 'input-limits': inputLimits, overload, fairness, soak });
