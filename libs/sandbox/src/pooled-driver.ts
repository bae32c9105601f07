import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Failure } from '@bx/contract';
import { JavaScriptPool } from './javascript/javascript-pool.js';
import { JavaScriptRuntime } from './javascript/javascript-runtime.js';
import type { KernelHost } from './kernel-host.js';
import { KernelSandbox } from './kernel-sandbox.js';
import type { Limiter } from './limits/limiter.js';
import type { Launch, Program } from './program.js';
import type { PythonRuntime } from './python-runtime.js';
import type { JavaScriptSettings, Runtime, Sandbox, SandboxDriver, ScanRules } from './sandbox.js';
import { Scanner } from './scanner.js';
import { runtimeOf } from './session-sandbox.js';

export interface PythonKernel extends KernelHost {
  /** False once it has died while waiting. */
  readonly usable: boolean;
  limitMemory(memoryMb: number): void;
}

/** Python kernels that have run nothing. */
export interface PythonPool {
  warm(): Promise<void>;
  take(): Promise<PythonKernel>;
  close(): Promise<void>;
}

/** What differs between drivers. */
export interface Isolation {
  name: string;
  limiter: Limiter;
  /** How many of the host's tasks one thread in a sandbox may take. */
  hostTasksPerTask: number;
  /** For the scanners and the JavaScript host. */
  launch(program: Program): Launch;
  /** Asked once for each tenant, which has this folder for its sockets. */
  pythonPool(folder: string): PythonPool;
  close?(): void;
}

interface Tenant {
  python: PythonPool;
  javascript: JavaScriptPool;
  scanners: Record<Runtime, Scanner>;
}

/** Gives each tenant its Python kernels, its JavaScript host and its scanners. */
export class PooledDriver implements SandboxDriver {
  readonly name: string;
  readonly limits: string;
  readonly warning?: string;
  readonly engine: string;
  readonly javascriptEngines: string[];
  readonly libraries: string[];
  private readonly javascript = new JavaScriptRuntime();
  private readonly tenants = new Map<string, Tenant>();
  private readonly isolation: Isolation;
  private readonly folder: string;

  constructor(
    private readonly python: PythonRuntime,
    socketDir: string,
    isolationIn: (folder: string) => Isolation,
  ) {
    mkdirSync(socketDir, { recursive: true, mode: 0o700 });
    this.folder = mkdtempSync(join(socketDir, 'w'));
    this.isolation = isolationIn(this.folder);
    this.name = this.isolation.name;
    this.limits = this.isolation.limiter.name;
    this.warning = this.isolation.limiter.warning;
    this.engine = python.engine;
    this.libraries = python.libraries;
    this.javascriptEngines = this.javascript.engines;
  }

  async warm(tenant: string): Promise<void> {
    const { python, scanners } = this.tenant(tenant);
    await Promise.all([python.warm(), scanners.python.scan('', { imports: [], allow: [] })]);
  }

  async create(tenant: string, { memoryMb }: { memoryMb: number }): Promise<Sandbox> {
    const kernel = await this.tenant(tenant).python.take();
    try {
      kernel.limitMemory(memoryMb);
    } catch (error) {
      await kernel.release();
      throw error;
    }
    return new KernelSandbox(kernel, 'python', memoryMb);
  }

  async createJavaScript(tenant: string, settings: JavaScriptSettings): Promise<Sandbox> {
    const kernel = await this.tenant(tenant).javascript.take(settings);
    return new KernelSandbox(kernel, 'javascript', settings.memoryMb);
  }

  scan(tenant: string, code: string, rules: ScanRules): Promise<Failure | undefined> {
    return this.tenant(tenant).scanners[runtimeOf(rules.language)].scan(code, rules);
  }

  async close(): Promise<void> {
    const closing = [...this.tenants.values()].flatMap(({ python, javascript, scanners }) => [
      python.close(),
      javascript.close(),
      ...Object.values(scanners).map((scanner) => scanner.stop()),
    ]);
    await Promise.all(closing);
    this.isolation.close?.();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private tenant(name: string): Tenant {
    const known = this.tenants.get(name);
    if (known) return known;

    const { isolation, python, javascript } = this;
    const launch = (program: Program): Launch => isolation.launch(python.restricted(program));
    // Numbered folders keep socket paths short whatever the tenant is called.
    const folder = join(this.folder, String(this.tenants.size));
    const tenant = {
      python: isolation.pythonPool(folder),
      javascript: new JavaScriptPool(
        `${folder}j`,
        (sockets) => launch(javascript.host(sockets)),
        isolation,
      ),
      scanners: {
        python: new Scanner(() => launch(python.program(['bx_kernel.scanner']))),
        javascript: new Scanner(() => launch(javascript.scanner())),
      },
    };
    this.tenants.set(name, tenant);
    return tenant;
  }
}
