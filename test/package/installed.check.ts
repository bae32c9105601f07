import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '@bx/config';
import { beforeAll, describe, expect, it, jest } from '@jest/globals';
import { atEnd, scratchDir } from '../support/scratch.js';

jest.setTimeout(30 * 60_000);

/** As a user's shell has it: without bx's settings, and without those of the npm that ran this. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(?!config_(registry|cache)$)|INIT_CWD|NODE_OPTIONS|DATABASE_URL|REDIS_URL|BX_(?!CACHE_DIR|CONDA))/.test(
        name,
      ),
  ),
);

async function run(cwd: string, program: string, ...args: string[]) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

async function packed() {
  const folder = scratchDir();
  const [{ filename }] = JSON.parse(
    await run(PACKAGE_ROOT, 'npm', 'pack', '--json', '--pack-destination', folder),
  );
  return join(folder, filename);
}

describe.each([
  { source: 'npm pack', locate: packed },
  { source: 'a git URL', locate: async () => `git+${pathToFileURL(PACKAGE_ROOT).href}` },
])('bx from $source', ({ locate }) => {
  const project = scratchDir();
  const bx = join(project, 'node_modules/.bin/bx');

  beforeAll(async () => {
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
    await run(
      project,
      'npm',
      'install',
      '--no-audit',
      '--no-fund',
      '--prefer-offline',
      await locate(),
    );
  });

  it('runs the demo from an empty folder', async () => {
    expect(await run(scratchDir(), bx, 'demo', '--exit')).toMatch(/Answer[^]+Audit check/);
  });

  it('serves the console, and runs JavaScript for the exported client', async () => {
    const demo = spawn(bx, ['demo', '--port', '0'], {
      cwd: scratchDir(),
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const closed = once(demo, 'close');
    atEnd(() => (demo.kill(), closed));
    let output = '';
    for await (const text of demo.stdout.iterator({ destroyOnReturn: false })) {
      if ((output += text).includes('bx is ready')) break;
    }
    demo.stdout.resume();
    const [, url = '', key = ''] = /BX_URL=(\S+) BX_API_KEY=(\S+)/.exec(output) ?? [];

    const page = await (await fetch(`${url}/console/`)).text();
    const script = await fetch(url + /src="(\/console\/assets\/[^"]+\.js)"/.exec(page)?.[1]);
    expect([script.status, script.headers.get('content-type')]).toEqual([
      200,
      'text/javascript; charset=utf-8',
    ]);

    cpSync(join(import.meta.dirname, 'use-client.ts'), join(project, 'use-client.ts'));
    const { value, loaded } = JSON.parse(
      await run(project, process.execPath, 'use-client.ts', url, key),
    );
    expect(value).toBe(42);
    expect(loaded).toEqual(['client', 'contract', 'eventsource-parser', 'undici']);
    demo.kill();
    await closed;
  });

  it('loads a plugin that imports bx/plugin', async () => {
    cpSync(join(import.meta.dirname, 'use-plugin.ts'), join(project, 'use-plugin.ts'));
    const connectors = { stock: { plugin: './use-plugin.ts', options: { plant: 'Leeds' } } };
    writeFileSync(join(project, 'bx.yaml'), JSON.stringify({ tenants: { main: { connectors } } }));
    // The doctor also judges this host, which is not the subject here.
    const report = await run(project, bx, 'doctor').catch((error) => error.message);
    expect(report).toContain('2 operations.');
  });

  it('has declarations that fit the examples, and refuse misuse', async () => {
    const ofCheckout = (path: string) => join(PACKAGE_ROOT, 'node_modules', path);
    cpSync(join(import.meta.dirname, 'use-client.ts'), join(project, 'use-client.ts'));
    cpSync(join(import.meta.dirname, 'use-plugin.ts'), join(project, 'use-plugin.ts'));
    cpSync(join(project, 'node_modules/bx/examples/clients'), project, { recursive: true });
    symlinkSync(ofCheckout('@langchain'), join(project, 'node_modules/@langchain'));

    const options = [
      '--noEmit',
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'esnext',
      '--types',
      'node',
      '--typeRoots',
      ofCheckout('@types'),
      '--allowImportingTsExtensions',
    ];
    const tsc = (...args: string[]) => run(project, ofCheckout('.bin/tsc'), ...options, ...args);
    // bx's own declarations are checked too. Those of the frameworks are not ours to check.
    expect(await tsc('use-client.ts', 'use-plugin.ts')).toBe('');
    expect(await tsc('--skipLibCheck', 'ai-sdk.ts', 'langgraph.ts')).toBe('');
  });
});
