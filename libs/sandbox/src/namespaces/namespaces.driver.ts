import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Failure } from '@bx/api';
import { KernelSandbox } from '../kernel-sandbox.js';
import { chooseLimiter } from '../limits/choose-limiter.js';
import type { Limiter } from '../limits/limiter.js';
import type {
  DriverOptions,
  JavaScriptSettings,
  Sandbox,
  SandboxDriver,
  ScanRules,
} from '../sandbox.js';
import { runtimeOf } from '../session-sandbox.js';
import { Jail } from './jail.js';
import { JavaScriptJail } from './javascript-jail.js';
import { JavaScriptPool } from './javascript-pool.js';
import { TenantPool } from './tenant-pool.js';

interface Pools {
  python: TenantPool;
  javascript: JavaScriptPool;
}

/**
 * Python sandboxes are forks of a per-tenant template, each in Linux namespaces of its own.
 * JavaScript ones are WebAssembly instances in a per-tenant host, which has such namespaces.
 */
export class NamespacesDriver implements SandboxDriver {
  readonly name = 'namespaces';
  readonly limits: string;
  readonly engine: string;
  readonly javascriptEngine: string;
  private readonly pools = new Map<string, Pools>();

  private constructor(
    private readonly jail: Jail,
    private readonly javascriptJail: JavaScriptJail,
    private readonly folder: string,
    private readonly limiter: Limiter,
  ) {
    this.limits = limiter.name;
    this.engine = jail.engine;
    this.javascriptEngine = javascriptJail.engine;
  }

  static async start(options: DriverOptions): Promise<NamespacesDriver> {
    const jail = await Jail.around(options);
    const javascriptJail = await JavaScriptJail.around(options.python);
    const limiter = chooseLimiter(options.cgroup);
    mkdirSync(options.socketDir, { recursive: true, mode: 0o700 });
    const folder = mkdtempSync(join(options.socketDir, 'w'));
    return new NamespacesDriver(jail, javascriptJail, folder, limiter);
  }

  warm(tenant: string): Promise<void> {
    return this.poolsOf(tenant).python.warm();
  }

  async create(tenant: string, { memoryMb }: { memoryMb: number }): Promise<Sandbox> {
    const kernel = await this.poolsOf(tenant).python.take();
    try {
      kernel.limitMemory(memoryMb);
    } catch (error) {
      await kernel.release();
      throw error;
    }
    return new KernelSandbox(kernel, 'python', memoryMb);
  }

  async createJavaScript(tenant: string, settings: JavaScriptSettings): Promise<Sandbox> {
    const kernel = await this.poolsOf(tenant).javascript.take(settings);
    return new KernelSandbox(kernel, 'javascript', settings.memoryMb);
  }

  scan(tenant: string, code: string, rules: ScanRules): Promise<Failure | undefined> {
    return this.poolsOf(tenant)[runtimeOf(rules.language)].scanner.scan(code, rules);
  }

  async close(): Promise<void> {
    const pools = [...this.pools.values()].flatMap(({ python, javascript }) => [
      python,
      javascript,
    ]);
    await Promise.all(pools.map((pool) => pool.close()));
    rmSync(this.folder, { recursive: true, force: true });
  }

  private poolsOf(tenant: string): Pools {
    let pools = this.pools.get(tenant);
    if (!pools) {
      // Numbered folders keep socket paths short whatever the tenant is called.
      const folder = join(this.folder, String(this.pools.size));
      pools = {
        python: new TenantPool(this.jail, folder, this.limiter),
        javascript: new JavaScriptPool(this.javascriptJail, `${folder}j`),
      };
      this.pools.set(tenant, pools);
    }
    return pools;
  }
}
