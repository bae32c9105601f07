import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { LineProcess } from './line-process.js';
import { PythonPeer } from './python-peer.js';

export function benchFile(name: string): string {
  return join(PACKAGE_ROOT, 'bench', name);
}

export function urlIn(line: string): string {
  return /http:\/\/[\d.:]+/.exec(line)?.[0] ?? '';
}

/** The processes and files of one benchmark, which all end with it. */
export class Rig {
  readonly folder = mkdtempSync(join(tmpdir(), 'bx-bench-'));
  readonly key = randomUUID();
  private readonly started: { close(): Promise<void> }[] = [];

  constructor(readonly driver: 'namespaces' | 'gvisor') {}

  add<T extends { close(): Promise<void> }>(service: T): T {
    this.started.push(service);
    return service;
  }

  bx(args: string[], env: NodeJS.ProcessEnv = {}, answersOn?: 'stderr'): LineProcess {
    const main = join(PACKAGE_ROOT, 'dist/apps/cli/src/main.js');
    const settings = {
      BX_CONFIG: benchFile('configs/bare.yaml'),
      BENCH_KEY: this.key,
      BENCH_DRIVER: this.driver,
    };
    return this.add(
      new LineProcess(process.execPath, [main, ...args], { ...settings, ...env }, answersOn),
    );
  }

  /** `bx up`, with a config from bench/configs, and a Postgres and a Redis of its own. */
  async up(config: string, env: NodeJS.ProcessEnv = {}): Promise<{ bx: BxClient; pid: number }> {
    const dataDir = mkdtempSync(join(this.folder, 'data-'));
    const server = this.bx(['up', '--port', '0', '--data-dir', dataDir], {
      BX_CONFIG: benchFile(`configs/${config}.yaml`),
      ...env,
    });
    return { bx: this.client(await server.nextLine()), pid: server.pid };
  }

  /** Resolves to its address. Its token is the rig's key. */
  async demoErp(): Promise<string> {
    return urlIn(await this.bx(['demo-erp', '--port', '0'], { ERP_TOKEN: this.key }).nextLine());
  }

  /** Starts one of bench/servers in a process of its own, and resolves to its address. */
  server(name: string, ...args: string[]): Promise<string> {
    const script = join(import.meta.dirname, 'servers', `${name}.js`);
    return this.add(new LineProcess(process.execPath, [script, ...args])).nextLine();
  }

  /** Resolves to the path of its socket. */
  bareProxy(databaseUrl: string, erpUrl: string): Promise<string> {
    return this.server('bare-proxy', join(this.folder, 'bare'), databaseUrl, erpUrl, this.key);
  }

  peer(name: string, ...args: string[]): PythonPeer {
    return this.add(new PythonPeer(benchFile(`peers/${name}.py`), args));
  }

  /** A client for the server that announced itself with this line. A retry would hide an error. */
  client(readyLine: string, key: string = this.key): BxClient {
    return new BxClient(urlIn(readyLine), key, { retries: 0 });
  }

  async close(): Promise<void> {
    for (const service of this.started.toReversed()) await service.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
