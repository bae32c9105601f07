import { Redis } from 'ioredis';
import { Supervised } from '../../apps/cli/src/local/private-server.js';
import { findProgram } from '../../apps/cli/src/local/programs.js';
import { REDIS_PROGRAMS } from '../../apps/cli/src/local/redis.js';
import { eventually } from './eventually.js';
import { freePorts } from './free-ports.js';
import { atEnd, scratchDir, scratchFile } from './scratch.js';

const HOST = '127.0.0.1';
const PASSWORD = 'data-password';
const SENTINEL_PASSWORD = 'sentinel-password';

/** A Redis, or a sentinel, which stays down when it is stopped. Replication needs TCP. */
export class RedisNode {
  readonly socket = `${scratchDir()}/redis.sock`;
  private server?: Supervised;

  private constructor(
    readonly port: number,
    private readonly password: string,
  ) {
    atEnd(() => this.kill());
  }

  static async create(primary?: RedisNode) {
    const [port] = await freePorts(1);
    const node = new RedisNode(port!, PASSWORD);
    await node.start(primary);
    return node;
  }

  /** It moves the primary only when it is told to, however busy the machine is. */
  static async sentinelOf(primary: RedisNode) {
    const [port] = await freePorts(1);
    const node = new RedisNode(port!, SENTINEL_PASSWORD);
    const settings = [
      `sentinel monitor main ${HOST} ${primary.port} 1`,
      `sentinel auth-pass main ${PASSWORD}`,
    ];
    await node.launch(settings, /\+monitor/, '--sentinel');
    return node;
  }

  async start(primary?: RedisNode) {
    const settings = ['save ""', `masterauth ${PASSWORD}`, 'repl-diskless-sync-delay 0'];
    await this.launch(settings, /ready to accept connections/i);
    if (primary) await this.follow(primary);
  }

  async follow(primary: RedisNode) {
    await this.call('REPLICAOF', HOST, primary.port);
    await eventually(async () => /link_status:up/.test(await this.call('INFO', 'replication')));
  }

  async kill() {
    await this.server?.stop('SIGKILL');
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT') {
    process.kill(this.server!.pid, signal);
  }

  async call(command: string, ...args: (string | number)[]) {
    const client = new Redis(this.socket, { password: this.password });
    return String(await client.call(command, ...args).finally(() => client.disconnect()));
  }

  /** For an address such as a symbolic link to `socket`. */
  static urlOf(socket: string) {
    return `${socket}?password=${PASSWORD}`;
  }

  private async launch(settings: string[], readyLine: RegExp, ...flags: string[]) {
    const listening = [`bind ${HOST}`, `port ${this.port}`, `unixsocket ${this.socket}`];
    const all = [...listening, `dir ${scratchDir()}`, `requirepass ${this.password}`, ...settings];
    const file = scratchFile('redis.conf', all.join('\n'));
    this.server = new Supervised('Redis', [findProgram(...REDIS_PROGRAMS), file, ...flags]);
    await this.server.waitFor(readyLine);
  }
}

/** A primary, its replica and a sentinel. */
export class SentinelGroup {
  private constructor(
    public primary: RedisNode,
    public replica: RedisNode,
    private readonly sentinel: RedisNode,
  ) {}

  static async start() {
    const primary = await RedisNode.create();
    const replica = await RedisNode.create(primary);
    return new SentinelGroup(primary, replica, await RedisNode.sentinelOf(primary));
  }

  /** `firstPorts` are listed before the sentinel's. */
  url(...firstPorts: number[]) {
    const hosts = [...firstPorts, this.sentinel.port].map((port) => `${HOST}:${port}`);
    return `redis+sentinel://:${PASSWORD}@${hosts.join(',')}/main?sentinelPassword=${SENTINEL_PASSWORD}`;
  }

  /** Resolves once the sentinel names the replica. The old primary is left as it is. */
  async failOver() {
    const ask = (command: string) => this.sentinel.call('SENTINEL', command, 'main');
    // It refuses until it has heard from the replica.
    await eventually(() => ask('FAILOVER').catch(() => undefined));
    await eventually(async () =>
      (await ask('GET-MASTER-ADDR-BY-NAME')).endsWith(`,${this.replica.port}`),
    );
    [this.primary, this.replica] = [this.replica, this.primary];
  }
}
