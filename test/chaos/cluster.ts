import { setTimeout as sleep } from 'node:timers/promises';
import { migrate } from '../../apps/cli/src/operator/schema.js';
import { Redis } from 'ioredis';
import pg from 'pg';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import type { PrivateServer } from '../../apps/cli/src/local/private-server.js';
import { startRedis } from '../../apps/cli/src/local/redis.js';
import { BxProcess } from '../support/bx-process.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { Api, configFile } from '../support/stack.js';

export type Role = 'orchestrator' | 'worker' | 'proxy';

const ROLES: Role[] = ['orchestrator', 'proxy', 'worker'];
const PATIENCE_MS = 90_000;

/** Every role in its own process, on each of several "hosts" that share only Postgres and Redis. */
export class Cluster {
  /** Processes that ended without being told to. */
  readonly casualties: string[] = [];
  private readonly dataDir = scratchDir();
  private readonly serverSockets = scratchDir();
  private readonly hosts;
  private postgres!: PrivateServer;
  private redis!: PrivateServer;
  private requests = 0;
  private closed = false;

  private constructor(
    private readonly config: string,
    hosts: number,
  ) {
    this.hosts = Array.from({ length: hosts }, () => ({
      socketDir: scratchDir(),
      url: '',
      running: new Map<Role, BxProcess>(),
    }));
  }

  static async start(config: object, hosts: number) {
    const cluster = new Cluster(configFile(config), hosts);
    atEnd(() => cluster.close());
    cluster.postgres = await startPostgres(cluster.dataDir, cluster.serverSockets);
    cluster.redis = await startRedis(cluster.serverSockets);
    await migrate(cluster.postgres.url);
    await Promise.all(
      cluster.hosts.flatMap((_, host) => ROLES.map((role) => cluster.launch(role, host))),
    );
    return cluster;
  }

  async launch(role: Role, index: number) {
    if (this.closed) throw new Error('The cluster has been closed');
    const host = this.hosts[index]!;
    const bx = new BxProcess(['serve', role], {
      env: {
        BX_CONFIG: this.config,
        DATABASE_URL: this.postgres.url,
        REDIS_URL: this.redis.url,
        BX_SECRET_KEY: 'x'.repeat(32),
        BX_SOCKET_DIR: host.socketDir,
        BX_PORT: '0',
      },
    });
    host.running.set(role, bx);
    void bx.exited.then(() => {
      if (host.running.get(role) !== bx) return;
      this.casualties.push(`The ${role} exited by itself: ${bx.stderr.slice(-2000)}`);
    });
    await bx.waitFor(/is ready/);
    if (role === 'orchestrator') host.url = await bx.url();
  }

  async kill(role: Role, index: number, signal: NodeJS.Signals = 'SIGKILL') {
    const host = this.hosts[index]!;
    const bx = host.running.get(role);
    host.running.delete(role);
    // Its port is free for anyone from now on.
    if (role === 'orchestrator') host.url = '';
    await bx?.stop(signal);
  }

  signal(role: Role, index: number, signal: 'SIGSTOP' | 'SIGCONT') {
    this.hosts[index]!.running.get(role)?.child.kill(signal);
  }

  async flushRedis() {
    const client = new Redis(this.redis.url);
    await client.flushall().finally(() => client.disconnect());
  }

  /** SIGQUIT skips the checkpoint, so Postgres comes back through crash recovery. */
  async restartPostgres() {
    process.kill(this.postgres.pid, 'SIGQUIT');
    await this.postgres.close();
    if (!this.closed) this.postgres = await startPostgres(this.dataDir, this.serverSockets);
  }

  /** As the database's superuser. */
  async connect() {
    const client = new pg.Client(this.postgres.url);
    await client.connect();
    atEnd(() => client.end());
    return client;
  }

  /** As a careful caller behind a load balancer: one idempotency key, until someone answers. */
  async request(subject: string, route: string, body?: object) {
    const headers = { 'idempotency-key': `request-${++this.requests}` };
    const deadline = Date.now() + PATIENCE_MS;
    let last = 'no answer';
    for (let turn = this.requests; !this.closed && Date.now() < deadline; turn++) {
      const { url } = this.hosts[turn % this.hosts.length]!;
      const response = url
        ? await new Api(url).http(subject, route, body, headers).catch(() => undefined)
        : undefined;
      if (response && response.status < 500) return response;
      last = response?.text ?? last;
      await sleep(250);
    }
    throw new Error(`${route} kept failing: ${last}`);
  }

  private async close() {
    this.closed = true;
    await Promise.all(
      this.hosts.map(async (_, host) => {
        this.signal('worker', host, 'SIGCONT');
        await Promise.all(ROLES.map((role) => this.kill(role, host, 'SIGTERM')));
      }),
    );
    await Promise.all([this.postgres?.close(), this.redis?.close()]);
  }
}
