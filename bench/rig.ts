import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { LineProcess } from './line-process.js';

/** The processes and files of one benchmark, which all end with it. */
export class Rig {
  readonly folder = mkdtempSync(join(tmpdir(), 'bx-bench-'));
  private readonly key = randomUUID();
  private readonly started: { close(): Promise<void> }[] = [];

  add<T extends { close(): Promise<void> }>(service: T): T {
    this.started.push(service);
    return service;
  }

  bx(args: string[], env: NodeJS.ProcessEnv = {}, answersOn?: 'stderr'): LineProcess {
    const main = join(PACKAGE_ROOT, 'dist/apps/cli/src/main.js');
    const settings = { BX_CONFIG: join(PACKAGE_ROOT, 'bench/bx.yaml'), BENCH_KEY: this.key };
    return this.add(
      new LineProcess(process.execPath, [main, ...args], { ...settings, ...env }, answersOn),
    );
  }

  python(script: string, ...args: string[]): LineProcess {
    const python = process.env.BX_BENCH_PYTHON ?? 'python3';
    return this.add(new LineProcess(python, [join(PACKAGE_ROOT, 'bench', script), ...args]));
  }

  /** A client for the server that announced itself with this line. */
  client(readyLine: string): BxClient {
    return new BxClient(/http:\/\/[\d.:]+/.exec(readyLine)?.[0] ?? '', this.key);
  }

  async close(): Promise<void> {
    for (const service of this.started.toReversed()) await service.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
