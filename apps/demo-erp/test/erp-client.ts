import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type DemoErp, type DemoErpOptions, startDemoErp } from '../src/index.js';

type Json = Record<string, unknown>;

export interface Answer {
  status: number;
  headers: Headers;
  text: string;
  body: Json & { results: Json[]; total: number };
}

export interface Request {
  method?: string;
  /** Null sends no credential. */
  token?: string | null;
  body?: unknown;
  key?: string;
}

/** A listening demo ERP, and a client for it. Each tenant's token is its name. */
export class ErpClient {
  private constructor(readonly erp: DemoErp) {}

  static async start(options: DemoErpOptions = {}): Promise<ErpClient> {
    const tokens = { acme: 'acme', globex: 'globex', initech: 'initech' };
    const today = new Date('2025-06-30T12:00:00Z');
    return new ErpClient(await startDemoErp({ tokens, today, ...options }));
  }

  static async serving(files: Record<string, string | Buffer>): Promise<ErpClient> {
    const dataDir = await mkdtemp(join(tmpdir(), 'demo-erp-'));
    try {
      for (const [name, content] of Object.entries(files)) {
        await writeFile(join(dataDir, name), content);
      }
      return await ErpClient.start({ dataDir });
    } finally {
      await rm(dataDir, { recursive: true });
    }
  }

  async send(path: string, { method, token = 'acme', body, key }: Request = {}): Promise<Answer> {
    const headers = new Headers();
    if (token !== null) headers.set('authorization', `Bearer ${token}`);
    if (body !== undefined) headers.set('content-type', 'application/json');
    if (key !== undefined) headers.set('idempotency-key', key);

    const response = await fetch(this.erp.url + path, {
      method,
      headers,
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const parsed = JSON.parse(text) as Answer['body'];
    return { status: response.status, headers: response.headers, text, body: parsed };
  }

  async everyRow(path: string, request?: Request): Promise<Json[]> {
    const rows: Json[] = [];
    const start = `${path}${path.includes('?') ? '&' : '?'}limit=1000`;
    for (;;) {
      const { body } = await this.send(`${start}&offset=${rows.length}`, request);
      rows.push(...body.results);
      if (rows.length >= body.total) return rows;
    }
  }

  close(): Promise<void> {
    return this.erp.close();
  }
}
