import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { Supervised } from '../../apps/cli/src/local/private-server.js';
import { findProgram } from '../../apps/cli/src/local/programs.js';
import { eventually } from './eventually.js';
import { atEnd, scratchDir } from './scratch.js';

export const INITDB_OPTIONS = ['-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'];

/** One URL for the servers whose sockets are in these folders. */
export function postgresUrl(socketDirs: string[], user = 'postgres', database = 'postgres') {
  const hosts = socketDirs.map((folder) => `${encodeURIComponent(folder)}:5432`);
  return `postgres://${user}@${hosts.join(',')}/${database}`;
}

/** The last statement's rows. */
export async function queryAt(url: string, text: string) {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  const results = await client.query(text).finally(() => client.end());
  return ([results].flat().at(-1) as pg.QueryResult).rows;
}

/** A Postgres on a socket, which can be a primary or a standby, and stays down when it is stopped. */
export class PostgresNode {
  readonly socketDir = scratchDir();
  readonly url = postgresUrl([this.socketDir]);
  private readonly data = join(scratchDir(), 'data');
  private server?: Supervised;

  constructor() {
    atEnd(() => this.crash());
  }

  static async create() {
    const node = new PostgresNode();
    const initdb = new Supervised('initdb', [findProgram('initdb'), ...INITDB_OPTIONS, node.data]);
    if ((await initdb.exited) !== 0) throw initdb.failure();
    await node.start();
    return node;
  }

  async start() {
    const flags = ['-D', this.data, '-k', this.socketDir, '-h', '', '-N', '200'];
    this.server = new Supervised('Postgres', [findProgram('postgres'), ...flags]);
    await this.server.waitFor(/ready to accept/);
  }

  /** SIGQUIT skips the checkpoint, so it comes back through crash recovery. */
  async crash() {
    await this.server?.stop('SIGQUIT');
  }

  /** Starts again as a standby with a new copy of the primary, whose commits then wait for it. */
  async follow(primary: PostgresNode) {
    await this.crash();
    rmSync(this.data, { recursive: true, force: true });
    await promisify(execFile)(findProgram('pg_basebackup'), [
      ...['--host', primary.socketDir, '--username', 'postgres', '--pgdata', this.data],
      ...['--write-recovery-conf', '--checkpoint=fast', '--no-sync'],
    ]);
    await this.start();
    await primary.set('synchronous_standby_names', '*');
    const inStep = `SELECT FROM pg_stat_replication WHERE sync_state = 'sync'`;
    await eventually(async () => (await primary.sql(inStep)).length);
  }

  async promote() {
    await this.sql('SELECT pg_promote()');
  }

  async set(name: string, value: string) {
    await this.sql(`ALTER SYSTEM SET ${name} = '${value}'`);
    await this.sql('SELECT pg_reload_conf()');
    await eventually(async () => (await this.sql(`SHOW ${name}`))[0][name] === value);
  }

  /** As the superuser. */
  sql(text: string) {
    return queryAt(this.url, text);
  }
}
