import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it, jest } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { startModelServer } from '../support/model-server.js';
import { scratchDir, scratchFile } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

const { SCHEMATHESIS = 'schemathesis', SCHEMATHESIS_OPTIONS = '' } = process.env;
const WRITE = 'bx.stock.update_part(id=1, body={"price": 11})';

jest.setTimeout(30 * 60_000);

let stack: Stack;
let model: Awaited<ReturnType<typeof startModelServer>>;

beforeAll(async () => {
  model = await startModelServer(() => ({ text: 'Done.' }));
  const { connector } = await stockSystem();
  const tenant = (prefix: string) => ({
    keys: keysFor({
      [`${prefix}ana`]: ['analyst', 'admin'],
      [`${prefix}bo`]: ['analyst', 'admin'],
    }),
    connectors: { stock: connector },
    roles: { analyst: { read: ['stock.*'], write: ['stock.*'] } },
    agents: { buyer: {} },
  });
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: { acme: tenant(''), globex: tenant('globex-') },
  });
});

/** `[[operations]]` tables, which give a parameter one value wherever a path matches. */
function pinned(rules: [path: string, parameters: Record<string, string>][]) {
  return rules.map(([path, parameters]) => {
    const values = Object.entries(parameters).map(([name, value]) => `"${name}" = "${value}"`);
    return `[[operations]]\ninclude-path-regex = '${path}'\nparameters = { ${values.join(', ')} }`;
  });
}

async function schemathesis(subject: string, options: string, tables: string[]) {
  const settings = readFileSync(join(import.meta.dirname, 'schemathesis.toml'), 'utf8');
  const config = scratchFile('schemathesis.toml', [settings, ...tables].join('\n\n'));
  const args = ['--config-file', config, 'run', `${stack.url}/openapi.json`, ...options.split(' ')];
  const child = spawn(SCHEMATHESIS, [...args, ...SCHEMATHESIS_OPTIONS.split(' ').filter(Boolean)], {
    cwd: scratchDir(),
    env: { BX_API_KEY: secretOf(subject), PYTHONUTF8: '1' },
    stdio: 'inherit',
    timeout: 14 * 60_000,
  });
  // It tries many wrong keys, and wants a 401 for each where bx would soon answer 429.
  const forgiving = setInterval(() => void stack.sql('DELETE FROM failed_attempts'), 200);
  const [exitCode] = await once(child, 'close');
  clearInterval(forgiving);

  expect(stack.process.stderr).not.toContain('failed unexpectedly');
  // Had it revoked its own key, every later answer would have been a well-formed 401.
  expect((await stack.http(subject, 'GET /v1/me')).status).toBe(200);
  expect(exitCode).toBe(0);
}

it('answers as documented about things that exist', async () => {
  const [ana, bo] = [stack.as('ana'), stack.as('bo')];
  model.script({ calls: [`bx.save("text", "note.txt")\n${WRITE}`] });
  const run = await ana.run({ agent: 'buyer', goal: 'Reprice the part' });
  await bo.decide(run.cells[0]!.approvalId!, { approve: true });
  await eventually(async () => (await ana.getRun(run.id)).status === 'succeeded');
  const cell = await ana.getCell(run.cells[0]!.id);
  const waiting = await (await stack.session('bo', 'buyer')).exec(WRITE);
  const spareRun = await ana.run({ agent: 'buyer', goal: 'Do nothing' });
  const spareKey = await ana.createKey({ subject: 'spare', roles: [] });
  await stack.http('ana', 'POST /v1/scripts', {
    name: 'saved',
    agent: 'buyer',
    cells: [{ code: '1' }],
  });

  await schemathesis(
    'ana',
    '--phases coverage,fuzzing',
    pinned([
      ['^/v1/runs/[^/]+/erase', { id: spareRun.id }],
      ['^/v1/runs/(?!.*erase)', { id: run.id }],
      ['^/v1/sessions/[^/]+$', { id: spareRun.sessionId }],
      ['^/v1/sessions/[^/]+/', { id: run.sessionId }],
      ['^/v1/cells/', { id: cell.id }],
      ['^/v1/artifacts/', { id: cell.artifacts[0]!.id }],
      ['^/v1/approvals/', { id: waiting.approvalId! }],
      ['^/v1/keys/', { id: spareKey.id }],
      ['^/v1/scripts/', { name: 'saved' }],
      ['^/v1/catalog/[{]', { name: 'stock.get_part' }],
      ['^/v1/connectors/', { name: 'stock' }],
      ['^/v1/tenants/', { tenant: 'acme' }],
      ['^/v1/audit/[{]', { seq: '1' }],
      ['^/v1/(runs|sessions)$', { 'body.agent': 'buyer' }],
    ]),
  );
});

it('answers as documented about anything else, and in any order', async () => {
  const spareKey = await stack.as('globex-ana').createKey({ subject: 'spare', roles: [] });
  await schemathesis(
    'globex-ana',
    '--phases fuzzing,stateful --max-examples 10 --max-time 240',
    pinned([
      ['^/v1/keys/', { id: spareKey.id }],
      ['^/v1/(runs|sessions)$', { 'body.agent': 'buyer' }],
    ]),
  );
});
