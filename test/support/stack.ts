import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import { Keyring } from '@bx/runtime';
import pg from 'pg';
import { stringify } from 'yaml';
import { BxProcess } from './bx-process.js';
import { eventually } from './eventually.js';
import { atEnd, scratchDir, scratchFile } from './scratch.js';
import { dumpOf, openedRows } from './stored-data.js';

export function secretOf(subject: string) {
  return `${subject}-0123456789-0123456789-secret`;
}

export function keysFor(rolesBySubject: Record<string, string[]>) {
  return Object.entries(rolesBySubject).map(([subject, roles]) => {
    return { subject, roles, secret: secretOf(subject) };
  });
}

function yamlOf(config: object) {
  return stringify(config, { aliasDuplicateObjects: false });
}

export function configFile(config: object) {
  return scratchFile('bx.yaml', yamlOf(config));
}

/** A running bx as its callers see it. */
export class Api {
  constructor(readonly url: string) {}

  as(subject: string) {
    return new BxClient(this.url, secretOf(subject), { retries: 0 });
  }

  async session(subject: string, agent: string) {
    const client = this.as(subject);
    const { id } = await client.createSession(agent);
    return { id, exec: (code: string) => client.execute(id, code) };
  }

  async http(subject: string, route: string, body?: unknown, headers = {}) {
    const [method, path] = route.split(' ');
    const response = await fetch(this.url + path, {
      method,
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: {
        authorization: `Bearer ${secretOf(subject)}`,
        'content-type': 'application/json',
        ...headers,
      },
    });
    const text = await response.text();
    const json = response.headers.get('content-type')?.includes('json')
      ? JSON.parse(text)
      : undefined;
    return { status: response.status, headers: response.headers, text, json };
  }
}

/** `bx up`, with its own Postgres, Redis and sandboxes. */
export class Stack extends Api {
  private constructor(
    url: string,
    readonly process: BxProcess,
    readonly dataDir: string,
    readonly configPath: string,
    private readonly env: Record<string, string | undefined>,
  ) {
    super(url);
  }

  static async start(config: object, { env = {}, dataDir = scratchDir() } = {}) {
    const path = configFile(config);
    const args = ['up', '--config', path, '--port', '0', '--data-dir', dataDir];
    const bx = new BxProcess(args, { env });
    atEnd(() => bx.stop());
    return new Stack(await bx.url(), bx, dataDir, path, env);
  }

  /** Rewrites bx.yaml, and resolves to "reloaded" or "refused". */
  async reconfigure(config: object | string) {
    const seen = this.process.stderr.length;
    writeFileSync(this.configPath, typeof config === 'string' ? config : yamlOf(config));
    return eventually(() => /config was (\w+)/.exec(this.process.stderr.slice(seen))?.[1]);
  }

  sql(text: string, values?: unknown[]) {
    return this.withConnection(
      async (client) => ([await client.query(text, values)].flat().at(-1) as pg.QueryResult).rows,
    );
  }

  /** As the database's superuser. */
  async withConnection<T>(use: (client: pg.Client) => Promise<T>) {
    const client = new pg.Client({
      host: join(this.dataDir, 'run'),
      port: 5432,
      user: 'bx',
      database: 'postgres',
    });
    await client.connect();
    try {
      return await use(client);
    } finally {
      await client.end();
    }
  }

  get databaseUrl() {
    return (
      this.env.DATABASE_URL ?? `postgres://bx@localhost:5432/postgres?host=${this.dataDir}/run`
    );
  }

  get keyring() {
    const { BX_SECRET_KEY, BX_OTHER_SECRET_KEYS } = this.env;
    const secret = BX_SECRET_KEY ?? readFileSync(join(this.dataDir, 'platform.secret'), 'utf8');
    return new Keyring(secret.trim(), BX_OTHER_SECRET_KEYS?.split('\n'));
  }

  /** What somebody without the key would get. */
  dump() {
    return dumpOf(this.databaseUrl);
  }

  /** What somebody with the key would get, outside the journal, the vault and snapshots. */
  everythingStored() {
    return openedRows(this.databaseUrl, this.keyring);
  }
}
