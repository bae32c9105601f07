import { setTimeout as sleep } from 'node:timers/promises';
import { migrate } from '../../apps/cli/src/operator/schema.js';
import pg from 'pg';
import { BxProcess } from '../support/bx-process.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { Api, configFile } from '../support/stack.js';
import { Servers } from './servers.js';

export type Role = 'orchestrator' | 'worker' | 'proxy';

const ROLES: Role[] = ['orchestrator', 'proxy', 'worker'];
const PATIENCE_MS = 90_000;

/** Every role in its own process, on each of several "hosts" that share only Postgres and Redis. */
export class Cluster {
  /** Processes that ended without being told to. */
  readonly casualties: string[] = [];
  private readonly hosts;
  private requests = 0;
  private closed = false;

  private constructor(
    private readonly config: string,
    hosts: number,
    readonly servers: Servers,
  ) {
    this.hosts = Array.from({ length: hosts }, () => ({
      socketDir: scratchDir(),
      url: '',
      running: new Map<Role, BxProcess>(),
    }));
  }

  static async start(config: object, hosts: number, { withReplicas = false } = {}) {
    const servers = await Servers.start({ withReplicas });
    const cluster = new Cluster(configFile(config), hosts, servers);
    atEnd(() => cluster.close());
    await migrate(servers.databaseUrl);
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
        DATABASE_URL: this.servers.databaseUrl,
        REDIS_URL: this.servers.redisUrl,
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

  /** As the database's superuser. */
  async connect() {
    const client = new pg.Client(this.servers.postgres.url);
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
  }
}
