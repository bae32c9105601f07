import { randomUUID } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { beforeAll, describe, expect, it, jest } from '@jest/globals';
import { startModelServer } from '../support/model-server.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { Container } from './container.js';
import { API, type Installation, itDoesTheMainJob } from './main-job.js';
import { run, succeeds } from './program.js';
import { startPostgres, startServer } from './servers.js';

jest.setTimeout(600_000);

/** As `docker-compose config` prints it. */
interface Service {
  image: string;
  command: string[];
  environment?: Record<string, string>;
  volumes: { type: string; source: string; target: string; read_only?: boolean }[];
  tmpfs?: string[];
  user?: string;
  privileged?: boolean;
  read_only?: boolean;
  cap_drop?: string[];
  security_opt?: string[];
  healthcheck?: { test: string[] };
  stop_grace_period: string;
}

const project = scratchDir();
const volumes = new Map<string, string>();
let services: Record<string, Service>;
let installation: Installation;

const compose = (args: string[], env = {}) =>
  run(['docker-compose', `--project-directory=${project}`, ...args], { env });
const folderOf = (volume: string) =>
  run(['podman', 'volume', 'inspect', '--format={{.Mountpoint}}', volumes.get(volume)!]);
const secret = async (volume: string, file: string) =>
  readFileSync(join(await folderOf(volume), file), 'utf8').trim();

async function start(name: string) {
  const service = services[name]!;
  const container = await Container.start({
    ...service,
    env: service.environment ?? {},
    mounts: service.volumes.map(({ type, source, target, read_only }) => ({
      source: type === 'volume' ? volumes.get(source)! : source,
      target,
      readOnly: read_only,
    })),
    readOnly: service.read_only,
    droppedCapabilities: service.cap_drop,
    noNewPrivileges: service.security_opt?.includes('no-new-privileges:true'),
  });
  const probe = service.healthcheck?.test.slice(1);
  if (probe) await container.waitUntil(() => succeeds(container.exec(probe)));
  return container;
}

async function complete(name: string) {
  const { exitCode, log } = await (await start(name)).ended();
  if (exitCode !== 0) throw new Error(`${name} exited with ${exitCode}:\n${log}`);
  return log;
}

async function startDataServers() {
  const { postgres, redis } = services;
  await startPostgres(await folderOf('postgres-secrets'), postgres!.command.slice(1));
  await run(postgres!.healthcheck!.test.slice(1));

  const folder = await folderOf('redis-secrets');
  const onHost = (text: string) => text.replace('/run/secrets/redis', folder);
  await startServer(redis!.command.map(onHost), /Ready to accept/);
  await run(['sh', '-c', onHost(redis!.healthcheck!.test[1]!)]);
}

function graceSeconds(name: string) {
  const [, minutes = 0, seconds] = /^(?:(\d+)m)?(\d+)s$/.exec(services[name]!.stop_grace_period)!;
  return Number(minutes) * 60 + Number(seconds);
}

beforeAll(async () => {
  const model = await startModelServer();
  cpSync(join(PACKAGE_ROOT, 'docker-compose.yml'), join(project, 'docker-compose.yml'));
  cpSync(join(PACKAGE_ROOT, 'deploy/compose'), join(project, 'deploy/compose'), {
    recursive: true,
    filter: (path) => !path.endsWith('.env'),
  });
  const modelSettings = `BX_MODEL_URL=${model.url}\nBX_MODEL=scripted\n`;
  writeFileSync(join(project, 'deploy/compose/orchestrator.env'), modelSettings);
  const printed = await compose(['--profile=demo', 'config', '--format=json'], {
    BX_COMPOSE_CONFIG: 'demo.yaml',
  });
  // Compose prints a dollar sign doubled, and starts a container with one.
  const config = JSON.parse(printed.replaceAll('$$', '$'));
  services = config.services;

  for (const name of Object.keys(config.volumes)) {
    const volume = await run(['podman', 'volume', 'create', `bx-check-${randomUUID()}`]);
    volumes.set(name, volume);
    atEnd(() => run(['podman', 'volume', 'rm', volume]));
  }

  await complete('secrets');
  await startDataServers();
  await complete('migrate');
  await start('demo-erp');
  const [orchestrator, proxy] = await Promise.all([start('orchestrator'), start('proxy')]);
  const roles = { orchestrator, proxy, worker: await start('worker') };

  installation = {
    analyst: new BxClient(API, await secret('api-keys', 'ANALYST_KEY')),
    admin: new BxClient(API, await secret('api-keys', 'ADMIN_KEY')),
    model,
    roles,
    async replaceWorker() {
      const worker = await roles.worker.stop(graceSeconds('worker'));
      const proxy = await roles.proxy.stop(graceSeconds('proxy'));
      roles.proxy = await start('proxy');
      roles.worker = await start('worker');
      return [worker.exitCode, proxy.exitCode];
    },
  };
});

describe('docker-compose.yml', () => {
  itDoesTheMainJob(() => installation);

  it('has the demo ERP only under its profile', async () => {
    const names = (await compose(['config', '--services'])).split('\n').sort();
    expect(names).toEqual('migrate orchestrator postgres proxy redis secrets worker'.split(' '));
  });

  it('shows each role only its own secrets', async () => {
    const { orchestrator, proxy, worker } = installation.roles;
    const shared = ['platform/BX_SECRET_KEY', 'platform/DATABASE_URL', 'platform/REDIS_URL'];
    expect(await worker.secretFiles()).toEqual(shared);
    expect(await proxy.secretFiles()).toEqual(['erp/ERP_JWT_SECRET', 'erp/ERP_TOKEN', ...shared]);
    expect(await orchestrator.secretFiles()).toEqual([
      'keys/ADMIN_KEY',
      'keys/ANALYST_KEY',
      ...shared,
    ]);
  });

  it('keeps its secrets at the next start, and migrates nothing', async () => {
    const key = await secret('platform-secrets', 'BX_SECRET_KEY');
    expect(key).toMatch(/^[0-9a-f]{64}$/);
    expect(await complete('secrets')).toBe('');
    expect(await secret('platform-secrets', 'BX_SECRET_KEY')).toBe(key);
    expect(await complete('migrate')).toBe('The database is up to date.');
  });

  it('has servers that want their passwords, and a database user who cannot change the log', async () => {
    expect(await run(['valkey-cli', 'ping'])).toContain('NOAUTH');
    const psql = (url: string, sql: string) => run(['psql', '-Xw', url, '-c', sql]);
    await expect(psql('postgres://bx:bx@127.0.0.1/bx', 'SELECT')).rejects.toThrow('password');
    const url = (await secret('platform-secrets', 'DATABASE_URL')).replace(
      '@postgres',
      '@127.0.0.1',
    );
    await expect(psql(url, 'DELETE FROM audit_records')).rejects.toThrow('permission denied');
  });

  it('runs the client in the orchestrator, as the manual does', async () => {
    const command = 'BX_API_KEY=$(cat /run/secrets/keys/ANALYST_KEY) bx exec -';
    expect(await installation.roles.orchestrator.exec(['sh', '-c', command], '6 * 7')).toContain(
      '42',
    );
  });
});
