import type { Failure } from '@bx/api';
import type { Json } from '@bx/json';

export interface SandboxDriver {
  readonly name: string;
  /** How memory, CPU and processes are limited on this host. */
  readonly limits: string;
  /** Makes a tenant's next sandbox quick to start. */
  warm(tenant: string): Promise<void>;
  create(tenant: string, limits: { memoryMb: number }): Promise<Sandbox>;
  /** Judges code without running it. Resolves to the reason for refusing it, if there is one. */
  scan(tenant: string, code: string, rules: ScanRules): Promise<Failure | undefined>;
  close(): Promise<void>;
}

export interface ScanRules {
  imports: string[];
  /** Built-ins and attributes to let through, such as `eval` or `__mro__`. */
  allow: string[];
}

/** One session's isolated interpreter. */
export interface Sandbox {
  /** Where the proxy must listen to be reachable from this sandbox, and from no other. */
  readonly socketPath: string;
  readonly alive: boolean;
  /** Never rejects: whatever the code does, the answer is an execution. */
  run(request: ExecutionRequest): Promise<Execution>;
  destroy(): Promise<void>;
}

export interface ExecutionRequest {
  code: string;
  /** The cell's position in its session, which tracebacks show. */
  number: number;
  /** The cell's own time: CPU time, or elapsed time less that spent waiting on the proxy. */
  timeoutMs: number;
  wallTimeMs: number;
  waitedMs(): Promise<number>;
  signal: AbortSignal;
}

export interface Execution {
  stdout: string;
  stderr: string;
  value: Json;
  valueText?: string;
  error?: Failure;
  artifacts: { name: string; mediaType: string; bytes: Buffer }[];
}

export interface DriverOptions {
  /** A private folder, shared with the proxy. */
  socketDir: string;
  python: string;
  font?: string;
  /** `auto`, `off`, or the path of a delegated cgroup v2 folder. */
  cgroup: string;
}
