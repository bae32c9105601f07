import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Failure } from '@bx/api';
import { chooseLimiter } from '../limits/choose-limiter.js';
import type { Limiter } from '../limits/limiter.js';
import { PythonSandbox } from '../python-sandbox.js';
import type { DriverOptions, Sandbox, SandboxDriver, ScanRules } from '../sandbox.js';
import { Jail } from './jail.js';
import { TenantPool } from './tenant-pool.js';

/** Sandboxes as forks of a per-tenant template, each in Linux namespaces of its own. */
export class NamespacesDriver implements SandboxDriver {
  readonly name = 'namespaces';
  readonly limits: string;
  readonly engine: string;
  private readonly pools = new Map<string, TenantPool>();

  private constructor(
    private readonly jail: Jail,
    private readonly folder: string,
    private readonly limiter: Limiter,
  ) {
    this.limits = limiter.name;
    this.engine = jail.engine;
  }

  static async start(options: DriverOptions): Promise<NamespacesDriver> {
    const jail = await Jail.around(options);
    const limiter = chooseLimiter(options.cgroup);
    mkdirSync(options.socketDir, { recursive: true, mode: 0o700 });
    return new NamespacesDriver(jail, mkdtempSync(join(options.socketDir, 'w')), limiter);
  }

  warm(tenant: string): Promise<void> {
    return this.poolOf(tenant).warm();
  }

  async create(tenant: string, { memoryMb }: { memoryMb: number }): Promise<Sandbox> {
    const kernel = await this.poolOf(tenant).take();
    try {
      kernel.limitMemory(memoryMb);
    } catch (error) {
      await kernel.release();
      throw error;
    }
    return new PythonSandbox(kernel, memoryMb);
  }

  scan(tenant: string, code: string, rules: ScanRules): Promise<Failure | undefined> {
    return this.poolOf(tenant).scanner.scan(code, rules);
  }

  async close(): Promise<void> {
    await Promise.all([...this.pools.values()].map((pool) => pool.close()));
    rmSync(this.folder, { recursive: true, force: true });
  }

  private poolOf(tenant: string): TenantPool {
    let pool = this.pools.get(tenant);
    if (!pool) {
      // Numbered folders keep socket paths short whatever the tenant is called.
      pool = new TenantPool(this.jail, join(this.folder, String(this.pools.size)), this.limiter);
      this.pools.set(tenant, pool);
    }
    return pool;
  }
}
