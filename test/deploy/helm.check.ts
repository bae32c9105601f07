import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import { beforeAll, describe, expect, it, jest } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { startDemoErp } from '../../apps/demo-erp/src/index.js';
import { eventually } from '../support/eventually.js';
import { startModelServer } from '../support/model-server.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { type Kubernetes, startKubernetes } from './kubernetes.js';
import { API, type Installation, itDoesTheMainJob } from './main-job.js';
import { type PodSpec, startPod } from './pod.js';
import { succeeds } from './program.js';
import { makeAuthority, startPostgres, startServer } from './servers.js';

jest.setTimeout(600_000);

const CHART = 'deploy/helm/bx';
const CONFIG = 'deploy/compose/config/demo.yaml';
const SETTINGS = ['--values=test/deploy/values.yaml', `--set-file=config=${CONFIG}`];

const password = () => randomBytes(24).toString('hex');
const passwords = { owner: password(), application: password(), redis: password() };
const keys = { ADMIN_KEY: password(), ANALYST_KEY: password() };

let kubernetes: Kubernetes;
let psql: (sql: string) => Promise<string>;
let migration: PodSpec;
let installation: Installation;

const podOf = async (name: string): Promise<PodSpec> =>
  (await kubernetes.get(name)).spec.template.spec;

const createSecret = (name: string, stringData: object) =>
  kubernetes.create({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData });

function createNamespace(name: string, level: string) {
  const labels = { 'pod-security.kubernetes.io/enforce': level };
  return kubernetes.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });
}

/** Both speak only TLS. */
async function startDataServers({ cert, key }: { cert: string; key: string }) {
  const folder = scratchDir();
  for (const [name, value] of Object.entries(passwords)) writeFileSync(join(folder, name), value);
  const tls = ['--ssl=on', `--ssl_cert_file=${cert}`, `--ssl_key_file=${key}`];
  psql = await startPostgres(folder, tls, 'hostssl');

  const redis = `valkey-server --port 0 --tls-port 6379 --tls-auth-clients no --dir ${folder}`;
  const secrets = [
    '--tls-cert-file',
    cert,
    '--tls-key-file',
    key,
    '--requirepass',
    passwords.redis,
  ];
  await startServer([...redis.split(' '), ...secrets], /Ready to accept/);
}

/** Helm waits for its hook, so this runs the job's pod and reports it, as a cluster would. */
async function runMigrationHook() {
  await eventually(() => succeeds(kubernetes.get('job/bx-migration')));
  migration = await podOf('job/bx-migration');
  const ended = await (await startPod(kubernetes, migration)).migration!.ended();
  if (ended.exitCode !== 0) throw new Error(`The migration failed:\n${ended.log}`);

  const now = new Date().toISOString();
  const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
  const status = { startTime: now, completionTime: now, succeeded: 1, conditions };
  const patch = `--patch=${JSON.stringify({ status })}`;
  await kubernetes.kubectl([
    'patch',
    'job/bx-migration',
    '--subresource=status',
    '--type=merge',
    patch,
  ]);
  return ended.log;
}

async function release(command: string, ...more: string[]) {
  const helm = kubernetes.helm([command, 'bx', CHART, '--timeout=150s', ...SETTINGS, ...more]);
  return (await Promise.all([runMigrationHook(), helm]))[0];
}

async function startWorkerPod() {
  const { worker, proxy } = await startPod(kubernetes, await podOf('deployment/bx-worker'));
  return { worker: worker!, proxy: proxy! };
}

beforeAll(async () => {
  const authority = await makeAuthority();
  const [model, ERP_JWT_SECRET] = [await startModelServer(), password()];
  const erp = await startDemoErp({ port: 8090, jwtSecret: ERP_JWT_SECRET });
  atEnd(() => erp.close());
  await startDataServers(authority);

  kubernetes = await startKubernetes();
  await createNamespace('bx', 'privileged');
  await kubernetes.kubectl(['create', 'configmap', 'company-ca', `--from-file=${authority.ca}`]);
  await createSecret('bx-migration', {
    DATABASE_URL: `postgres://bx_owner:${passwords.owner}@postgres/bx`,
  });
  await createSecret('bx-platform', {
    DATABASE_URL: `postgres://bx:${passwords.application}@postgres/bx`,
    REDIS_URL: `rediss://:${passwords.redis}@redis:6379`,
    BX_SECRET_KEY: password(),
  });
  await createSecret('bx-orchestrator', { ...keys, BX_MODEL_URL: model.url });
  await createSecret('bx-proxy', { ERP_JWT_SECRET });
  expect(await release('install')).toContain('Applied');

  const [{ orchestrator }, pair] = await Promise.all([
    startPod(kubernetes, await podOf('deployment/bx-orchestrator')),
    startWorkerPod(),
  ]);
  const roles = { orchestrator: orchestrator!, ...pair };
  installation = {
    analyst: new BxClient(API, keys.ANALYST_KEY),
    admin: new BxClient(API, keys.ADMIN_KEY),
    model,
    roles,
    async replaceWorker() {
      const grace = (await podOf('deployment/bx-worker')).terminationGracePeriodSeconds / 2;
      const ends = [await roles.worker.stop(grace), await roles.proxy.stop(grace)];
      Object.assign(roles, await startWorkerPod());
      return ends.map(({ exitCode }) => exitCode);
    },
  };
});

describe('the pods of the installed chart', () => {
  itDoesTheMainJob(() => installation);

  it('show each role only its own secrets', async () => {
    const { orchestrator, proxy, worker } = installation.roles;
    const shared = ['platform/BX_SECRET_KEY', 'platform/DATABASE_URL', 'platform/REDIS_URL'];
    const own = ['ADMIN_KEY', 'ANALYST_KEY', 'BX_MODEL_URL'].map((key) => `orchestrator/${key}`);
    expect(await worker.secretFiles()).toEqual(shared);
    expect(await proxy.secretFiles()).toEqual([...shared, 'proxy/ERP_JWT_SECRET']);
    expect(await orchestrator.secretFiles()).toEqual([...own, ...shared]);
  });

  it('reach Postgres over TLS alone', async () => {
    const sql = `SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'bx'`;
    expect(await psql(sql)).toBe('t');
  });

  it.each([
    ['Postgres', 'an unknown authority', 'NODE_EXTRA_CA_CERTS= bx migrate', /verify/],
    [
      'Postgres',
      'another name',
      'DATABASE_URL=postgres://bx@postgres-alias/bx bx migrate',
      /does not match/,
    ],
    [
      'Redis',
      'an unknown authority',
      'NODE_EXTRA_CA_CERTS= PGSSLMODE=no-verify bx serve orchestrator',
      /verify/,
    ],
  ])('refuse %s with a certificate from %s, and say so', async (server, _fault, command, cause) => {
    const attempt = installation.roles.orchestrator.exec(['sh', '-c', command]);
    await expect(attempt).rejects.toThrow(`bx: ${server} is unavailable`);
    await expect(attempt).rejects.toThrow(cause);
  });

  it("meet the restricted standard, but for the worker's container", async () => {
    await createNamespace('restricted', 'restricted');
    const metadata = { name: 'trial', namespace: 'restricted' };
    const admit = (spec: PodSpec) =>
      kubernetes.create({ apiVersion: 'v1', kind: 'Pod', metadata, spec }, '--dry-run=server');
    const worker = await podOf('deployment/bx-worker');
    await kubernetes.create({
      apiVersion: 'node.k8s.io/v1',
      kind: 'RuntimeClass',
      metadata: { name: worker.runtimeClassName },
      handler: 'kata-fc',
    });

    await admit(migration);
    await admit(await podOf('deployment/bx-orchestrator'));
    await admit({
      ...worker,
      containers: migration.containers.map((c) => ({ ...c, volumeMounts: [] })),
    });
    await expect(admit(worker)).rejects.toThrow(
      'container "worker" must not set securityContext.privileged',
    );
  });
});

describe('the chart', () => {
  const template = (...flags: string[]) => kubernetes.helm(['template', 'bx', CHART, ...flags]);

  it.each([[[]], [SETTINGS]])('passes helm lint with %j', async (settings) => {
    expect(await kubernetes.helm(['lint', '--strict', CHART, ...settings])).toContain(
      '0 chart(s) failed',
    );
  });

  it('is accepted by the API server with its defaults too', async () => {
    const items = parseAllDocuments(await template('--namespace=default')).map((document) =>
      document.toJSON(),
    );
    const list = { apiVersion: 'v1', kind: 'List', items };
    expect(await kubernetes.create(list, '--dry-run=server', '--namespace=default')).toContain(
      'bx-worker',
    );
  });

  it('has installed each object', async () => {
    const kinds = 'deploy,svc,ingress,hpa,pdb,netpol,sa';
    const names = (await kubernetes.kubectl(['get', kinds, '--output=name'])).split('\n');
    const counts = Object.groupBy(names, (name) => name.split('/')[1]!);
    expect(Object.keys(counts)).toEqual(['bx-orchestrator', 'bx-worker']);
    expect([counts['bx-orchestrator']!.length, counts['bx-worker']!.length]).toEqual([7, 5]);
  });

  it('gives the runtime class to the workers alone, and none by default', async () => {
    const pods = [
      await podOf('deployment/bx-worker'),
      await podOf('deployment/bx-orchestrator'),
      migration,
    ];
    expect(pods.map((pod) => pod.runtimeClassName)).toEqual(['kata-fc', undefined, undefined]);
    expect(await template()).not.toContain('runtimeClassName');
  });

  it('hands over bx.yaml byte for byte', async () => {
    const { data } = await kubernetes.get('configmap/bx-config');
    expect(data['bx.yaml']).toBe(readFileSync(CONFIG, 'utf8'));
  });

  it('ships the alert rules and the dashboard', async () => {
    const text = await template(
      '--set=monitoring.prometheusOperator=true,monitoring.dashboard=true',
    );
    const objects = parseAllDocuments(text).map((document) => document.toJSON());
    const named = (name: string) => objects.find(({ metadata }) => metadata.name === name);
    const file = (name: string) => readFileSync(join(CHART, 'monitoring', name), 'utf8');
    expect(named('bx-alerts').spec).toEqual(parse(file('alerts.yaml')));
    expect(named('bx-dashboard').data['bx.json']).toBe(file('dashboard.json'));
  });

  it.each([
    ['worker.replica=3', /replica/],
    ['tls.postgres=prefer', /verify-full/],
    ['networkPolicy.proxyEgress[0].port=443', /port/],
    ['ingress.enabled=true', /ingress.host is required/],
    ['config=', /text of bx.yaml/],
  ])('refuses %s', async (setting, message) => {
    await expect(template(`--set=${setting}`)).rejects.toThrow(message);
  });

  it('migrates before an upgrade, and rolls the pods for a new config', async () => {
    const annotations = async () =>
      (await kubernetes.get('deployment/bx-worker')).spec.template.metadata.annotations;
    const before = await annotations();
    const log = await release('upgrade', '--set-file=config=deploy/compose/config/bx.yaml');
    expect(log).toBe('The database is up to date.');
    expect(await annotations()).not.toEqual(before);
  });

  it('leaves nothing of its own behind', async () => {
    await kubernetes.helm(['uninstall', 'bx']);
    const kinds = 'deploy,svc,ingress,hpa,pdb,netpol,sa,cm,job';
    expect(
      await kubernetes.kubectl(['get', kinds, '-l', 'app.kubernetes.io/name=bx', '-o', 'name']),
    ).toBe('');
  });
});
