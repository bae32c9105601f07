import { type Benchmark, runNamed } from './run-named.js';
import { audit } from './suite/audit.js';
import { calls } from './suite/calls.js';
import { compute } from './suite/compute.js';
import { examples } from './suite/examples.js';
import { firstResult } from './suite/first-result.js';
import { flows } from './suite/flows.js';
import { idlePython } from './suite/idle-sessions.js';
import { javascript } from './suite/javascript.js';
import { liveCell } from './suite/live-cell.js';
import { masks } from './suite/masks.js';
import { odata } from './suite/odata.js';
import { openApiImport } from './suite/openapi-import.js';
import { rehearsal } from './suite/rehearsal.js';
import { restore } from './suite/restore.js';
import { rows } from './suite/rows.js';
import { run } from './suite/run.js';
import { sql } from './suite/sql.js';

const BENCHMARKS: Record<string, Benchmark> = {
  'first-result': firstResult,
  'live-cell': liveCell,
  'idle-memory': idlePython,
  calls,
  rows,
  odata,
  sql,
  compute,
  run,
  javascript,
  restore,
  rehearsal,
  masks,
  flows,
  examples,
  'openapi-import': openApiImport,
  audit,
};

await runNamed('npm run bench', BENCHMARKS);
