import type { CellFact, Failure, Json, OutputStream } from '@bx/contract';
import type { CellOutput } from './cell-output.js';
import type { Turn } from './crossing/turn.js';

export interface SandboxDriver {
  readonly name: string;
  /** How memory, CPU and processes are limited on this host. */
  readonly limits: string;
  /** Says why, if those limits are the weaker kind. */
  readonly warning?: string;
  /** The versions of the snapshot format, Python and its libraries. */
  readonly engine: string;
  /** The same for JavaScript's heap and QuickJS, and then any earlier names for them. */
  readonly javascriptEngines: string[];
  /** The import names of the Python libraries that the operator added. */
  readonly libraries: string[];
  /** Makes a tenant's next Python sandbox quick to start. */
  warm(tenant: string): Promise<void>;
  /** A Python sandbox. */
  create(tenant: string, limits: { memoryMb: number }): Promise<Sandbox>;
  createJavaScript(tenant: string, settings: JavaScriptSettings): Promise<Sandbox>;
  /** Judges code without running it. Resolves to the reason for refusing it, if there is one. */
  scan(tenant: string, code: string, rules: ScanRules): Promise<Failure | undefined>;
  close(): Promise<void>;
}

/** TypeScript runs in JavaScript's. */
export type Runtime = 'python' | 'javascript';

export interface JavaScriptSettings {
  memoryMb: number;
  stackKb: number;
  captureConsole: boolean;
}

export interface ScanRules {
  /** Python, if absent. */
  language?: string;
  imports: string[];
  /** Built-ins and attributes to let through, such as `eval` or `__mro__`. */
  allow: string[];
}

/** One session's isolated interpreter. Cells, snapshots and restores take turns. */
export interface Sandbox {
  /** Where the proxy must listen to be reachable from this sandbox, and from no other. */
  readonly socketPath: string;
  readonly alive: boolean;
  /** Whatever the code does, the answer is an execution. Rejects only if reading an input does. */
  run(request: ExecutionRequest): Promise<Execution>;
  /** Stops the running cell where it is, with its clocks, unless it is still computing. */
  suspend(): Promise<SuspendOutcome>;
  resume(): void;
  /** Rejects only if `write` does. The sandbox lives on unless it broke a limit or crashed. */
  snapshot(request: SnapshotRequest): Promise<SnapshotResult>;
  /** For a fresh sandbox, which is destroyed if this fails. Rejects only if `chunks` does. */
  restore(request: RestoreRequest): Promise<RestoreResult>;
  destroy(): Promise<void>;
}

export type SuspendOutcome = 'suspended' | 'busy' | 'failed';

/** A cell's clock readings, and whatever else a replay must be told, which only the kernel interprets. */
export interface Clock {
  readings: number;
  /** At most 460 KB. */
  tape: string;
}

/** A variable, or a file by its path, that a snapshot could not keep. */
export interface LostValue {
  name: string;
  reason: string;
}

export interface SnapshotRequest {
  maxBytes: number;
  /** Time spent waiting for `write` does not count. */
  timeoutMs: number;
  /** Gets up to 4 MB at a time. What it was given is of no use unless the result is `ok`. */
  write(chunk: Buffer): Promise<void>;
}

export type SnapshotResult =
  | { ok: true; bytes: number; lost: LostValue[] }
  | { ok: false; reason: 'too_large' | 'failed'; message: string };

export interface RestoreRequest {
  /** Time spent waiting for `chunks` does not count. */
  timeoutMs: number;
  chunks: AsyncIterable<Buffer>;
  /** It was taken with other versions of them, so any value may fail to load. */
  librariesDiffer?: boolean;
}

export type RestoreResult = { ok: true; lost: LostValue[] } | { ok: false; message: string };

export interface ExecutionRequest {
  code: string;
  /** Python, if absent. */
  language?: string;
  /** The cell's position in its session, which tracebacks show. */
  number: number;
  /** The cell's own time: CPU time, or elapsed time less that spent waiting on the proxy. */
  timeoutMs: number;
  wallTimeMs: number;
  waitedMs(): Promise<number>;
  signal: AbortSignal;
  /** Decides the cell's random bytes, so it must be unguessable. Random if absent. */
  seed?: string;
  /** Readings to play back before the clock goes live. */
  clock?: Clock;
  /** Every upload that the cell may read. The sandbox fetches those that it lacks. */
  inputs?: InputFile[];
  /** All of `bx.shared` as JSON texts, unless the kernel's copy is current. */
  shared?: Record<string, string>;
  /** Hears what the cell prints, as it does. */
  onOutput?: (stream: OutputStream, text: string) => void;
  /** Absent if the kernel has no other to call. */
  crossing?: Crossing;
}

/** A kernel's part in a cell that may call the session's other language. */
export interface Crossing {
  output: CellOutput;
  /** The cell is the other language's, and this kernel only answers its calls. */
  serves: boolean;
  beside?: Beside;
  /** Resolves when it is this kernel's turn again; to nothing if it has broken a rule. */
  onTurn(turn: Turn): Promise<Reply | undefined>;
}

/** The other kernel's progress, which a kernel adds to its own in each request to the proxy. */
export interface Beside {
  readings: number;
  /** Goes before the kernel's own tape. */
  prefix: string;
  printed?: string;
}

export type Reply = Pick<Turn, 'call' | 'answer' | 'shared'> & { beside?: Beside };

export interface InputFile {
  id: string;
  name: string;
  size: number;
  read(): Promise<Buffer>;
}

export interface Execution {
  stdout: string;
  stderr: string;
  value: Json;
  valueText?: string;
  valueColumns?: string[];
  error?: Failure;
  facts?: CellFact[];
  artifacts: { name: string; mediaType: string; bytes: Buffer; summary?: string }[];
  /** What the cell set in `bx.shared`, or deleted from it. */
  shared?: Record<string, string | null>;
  /** Absent if the cell read no clock, or was killed. */
  clock?: Clock;
}

export interface DriverOptions {
  /** A private folder, shared with the proxy. */
  socketDir: string;
  python: string;
  /** The operator's libraries. Without `pins`, whichever are installed in the folder. */
  added?: { folder: string; pins?: string[] };
  font?: string;
  /** `auto`, `off`, or the path of a delegated cgroup v2 folder. */
  cgroup: string;
  /** Python kernels that are kept ready. */
  warmSandboxes?: number;
  gvisor?: GvisorOptions;
}

export interface GvisorOptions {
  /** The program's name or path. */
  runsc: string;
  /** How it intercepts system calls. By default, as runsc chooses. */
  platform?: string;
}
