import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadConfig, PACKAGE_ROOT, ROLES } from '@bx/config';
import { descendantsOf, procField } from '@bx/sandbox';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { serve } from '../../../../../test/support/http-server.js';
import { atEnd, scratchDir } from '../../../../../test/support/scratch.js';
import { loadConnector } from '../../load-connector.js';

const SERVER = fs.readFileSync(join(PACKAGE_ROOT, 'test/support/curious-mcp-server.mjs'), 'utf8');
const NODE_SERVER = { command: 'node', args: ['server.mjs'] };
const PYTHON_SERVER = `
import json, sys
from stock import NAME
from installed import VERSION
for line in sys.stdin:
    message = json.loads(line)
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
              "serverInfo": {"name": NAME, "version": VERSION}}
    if message["method"] == "tools/list":
        result = {"tools": [{"name": NAME, "inputSchema": {"type": "object"}}]}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
`;

process.env.BX_CACHE_DIR = scratchDir();

function folderWith(files: Record<string, string>, folder = scratchDir()) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text, { mode: 0o700 });
  }
  return folder;
}

function writeConfig(folder: string, mcp: object) {
  const tls = { cert: 'tools/client.crt', key: 'tools/client.key' };
  const connectors = { erp: { mcp }, other: { mcp: { url: 'https://other.test' }, tls } };
  const text = JSON.stringify({ tenants: { acme: { connectors } } });
  return join(folderWith({ 'bx.yaml': text }, folder), 'bx.yaml');
}

async function start(folder: string, mcp: object) {
  const env = { BX_SECRETS_DIR: join(folder, 'tools/secrets') };
  const config = loadConfig(writeConfig(folder, mcp), env, ROLES, join(folder, 'tools/data'));
  const connector = await loadConnector('erp', config.tenants.get('acme')!.connectors.get('erp')!);
  atEnd(() => connector.close());
  const ask = async (tool: string, path: string) => {
    const operation = connector.operations.find(({ name }) => name === `erp.${tool}`)!;
    const send = connector.prepare(operation, { path });
    const reply = await send({ callId: 'c', tenant: 'acme', subject: 'ana' });
    return (reply as { value: { got?: unknown } }).value.got;
  };
  return { ask, connector };
}

describe('a server beside the config', () => {
  const PRIVATE = ['.env', 'bx.yaml.bak', 'start.sh', '.git/config', 'backups/dump.sql'].concat([
    'tools/client.key',
    'tools/secrets/KEY',
    'tools/data/platform.secret',
  ]);
  const sockets = folderWith({ 'redis.sock': '' });
  const elsewhere = folderWith({ 'named.txt': 'named', 'unnamed.txt': '', 'docs/a.txt': 'a' });
  const folder = folderWith({
    ...Object.fromEntries(PRIVATE.map((name) => [name, 'planted'])),
    'server.mjs': SERVER,
    'tools/sibling.mjs': 'export default "sibling"',
    'node_modules/dependency/index.js': 'module.exports = "dependency"',
    'state/old.txt': 'old',
    'rates.csv': 'rates',
  });
  fs.symlinkSync(sockets, join(folder, 'tools/data/run'));
  const settings = {
    command: 'node',
    args: ['server.mjs', `--file=${elsewhere}/named.txt`, 'bx.yaml', sockets],
    env: { DOCS: `${elsewhere}/docs`, PREFIX: '/' },
    read: ['rates.csv'],
    write: ['state'],
  };
  let ask: Awaited<ReturnType<typeof start>>['ask'];

  beforeAll(async () => {
    process.env.PLANTED = 'planted';
    ({ ask } = await start(folder, settings));
  });

  it.each([...PRIVATE, 'bx.yaml', `${sockets}/redis.sock`, `${elsewhere}/unnamed.txt`])(
    'does not see private file %#',
    async (path) => expect(await ask('read', path)).toBe('ENOENT'),
  );

  it('does not see a config that an editor has replaced', async () => {
    fs.renameSync(join(folder, 'bx.yaml.bak'), join(folder, 'bx.yaml'));
    expect(await ask('read', 'bx.yaml')).toBe('ENOENT');
  });

  it("finds neither bx's process nor its variables", async () => {
    expect(await ask('variable', 'PLANTED')).toBeNull();
    expect(await ask('signal', `${process.pid}`)).toBe('ESRCH');
    const entries = (await ask('list', '/proc')) as string[];
    expect(entries.filter((name) => /^\d/.test(name))).toEqual(['1', '2']);
    expect(await ask('read', '/proc/1/environ')).not.toContain('NODE_OPTIONS');
  });

  it('loads its code, reads what the config names, and reaches its system', async () => {
    expect(await ask('load', './tools/sibling.mjs')).toBe('sibling');
    expect(await ask('load', 'dependency')).toBe('dependency');
    expect(await ask('read', 'rates.csv')).toBe('rates');
    expect(await ask('read', `${elsewhere}/named.txt`)).toBe('named');
    expect(await ask('read', `${elsewhere}/docs/a.txt`)).toBe('a');
    const { url } = await serve(() => ({ stock: 3 }));
    expect(await ask('fetch', url.replace('127.0.0.1', 'localhost'))).toBe('{"stock":3}');
  });

  it('is refused a write that would change code, or would be lost', async () => {
    for (const path of ['server.mjs', 'node_modules/new.js', 'rates.csv', 'new.txt']) {
      expect(await ask('write', path)).toBe('EROFS');
    }
    await ask('write', 'state/new.txt');
    expect(fs.readFileSync(join(folder, 'state/new.txt'), 'utf8')).toBe('written');
  });

  it('has a home of its own, which lasts', async () => {
    const note = `${String(await ask('variable', 'HOME'))}/note`;
    await ask('write', note);
    expect(await (await start(folder, settings)).ask('read', note)).toBe('written');
    const other = await start(folderWith({ 'server.mjs': SERVER }), NODE_SERVER);
    expect(await other.ask('read', note)).toBe('ENOENT');
  });
});

describe('ordinary servers', () => {
  it('start from a venv', async () => {
    const folder = folderWith({
      'server.py': PYTHON_SERVER,
      'stock/__init__.py': 'NAME = "count"',
    });
    execFileSync(process.env.BX_PYTHON ?? 'python3', [
      '-m',
      'venv',
      '--without-pip',
      `${folder}/.venv`,
    ]);
    const [packages] = fs.globSync(`${folder}/.venv/lib/python*/site-packages`);
    folderWith({ 'installed.py': 'VERSION = "1"' }, packages);
    const { connector } = await start(folder, { command: '.venv/bin/python', args: ['server.py'] });
    expect(connector.operations.map(({ name }) => name)).toEqual(['erp.count']);
  });

  it('start through npx, from linked packages', async () => {
    const folder = scratchDir();
    fs.symlinkSync(join(PACKAGE_ROOT, 'node_modules'), join(folder, 'node_modules'));
    const args = ['--offline', '--no', 'mcp-server-everything'];
    const { connector } = await start(folder, { command: 'npx', args });
    expect(connector.operations.map(({ name }) => name)).toContain('erp.echo');
  });

  it('start from a ConfigMap, whose files are links into one folder', async () => {
    const folder = folderWith({ '..1/server.mjs': SERVER, '..1/bx.yaml': '' });
    fs.symlinkSync('..1', join(folder, '..data'));
    for (const name of ['server.mjs', 'bx.yaml'])
      fs.symlinkSync(`..data/${name}`, join(folder, name));
    const { ask } = await start(folder, NODE_SERVER);
    expect(await ask('list', '..data')).toEqual(['server.mjs']);
  });
});

it('shows nothing through a link that a server left in its own folder', async () => {
  const target = folderWith({ 'key.js': 'planted' });
  const folder = folderWith({ 'own/server.mjs': SERVER });
  for (const name of ['input', 'node_modules']) fs.symlinkSync(target, join(folder, 'own', name));
  const { ask } = await start(folder, {
    command: 'node',
    args: ['server.mjs', 'input'],
    cwd: 'own',
  });
  expect(await ask('write', 'log')).toBe('written');
  expect(await ask('read', `${target}/key.js`)).toBe('ENOENT');
});

it.each([
  [{ read: ['bx.yaml'] }, 'bx.yaml, which is private to bx'],
  [{ read: ['absent'] }, 'absent, which does not exist'],
  [{ write: ['.'] }, "Name a folder that is the server's alone"],
])('refuses %j', async (settings, problem) => {
  const folder = folderWith({ 'server.mjs': SERVER });
  await expect(start(folder, { ...NODE_SERVER, ...settings })).rejects.toThrow(problem);
});

describe('on a host that forbids namespaces', () => {
  async function startThere(settings: object) {
    const bin = folderWith({ bwrap: '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1' });
    const { PATH } = process.env;
    process.env.PATH = `${bin}:${PATH}`;
    const starting = start(folderWith({ 'server.mjs': SERVER }), { ...NODE_SERVER, ...settings });
    return starting.finally(() => (process.env.PATH = PATH));
  }

  it('starts no server', async () => {
    await expect(startThere({})).rejects.toThrow(
      'cannot be confined on this host (bwrap: No permissions)',
    );
  });

  it('starts one whose config does without confinement', async () => {
    expect(await (await startThere({ confined: false })).ask('read', 'bx.yaml')).toContain('acme');
  });
});

it("hides the user's dotfiles, and ends the server when bx is killed", async () => {
  const home = folderWith({ 'server.mjs': SERVER, '.netrc': '', '.config/tool/x.js': '' });
  const script = `
    const { loadConfig } = await import('${PACKAGE_ROOT}/dist/libs/config/src/index.js');
    const { loadConnector } = await import('${PACKAGE_ROOT}/dist/libs/connectors/src/index.js');
    const config = loadConfig(process.argv[1], {}).tenants.get('acme').connectors.get('erp');
    const connector = await loadConnector('erp', config);
    const list = connector.operations.find(({ name }) => name === 'erp.list');
    console.log(JSON.stringify((await connector.prepare(list, { path: '.' })({})).value.got));`;
  const file = writeConfig(scratchDir(), { ...NODE_SERVER, cwd: home, read: ['~'] });
  const bx = spawn(process.execPath, ['--input-type=module', '-e', script, file], {
    env: { ...process.env, HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  atEnd(() => bx.kill('SIGKILL'));
  expect(String(await once(bx.stdout, 'data'))).toBe('["server.mjs"]\n');

  const started = descendantsOf(bx.pid!);
  expect(started).toHaveLength(3);
  bx.kill('SIGKILL');
  const isAlive = (pid: number) => /^[RSD]/.test(procField(pid, 'status', 'State') ?? '');
  while (started.some(isAlive)) await sleep(20);
});
