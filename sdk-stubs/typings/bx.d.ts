// The `bx` object inside a sandbox. `bx catalog stubs` adds a caller's operations to this.

export interface BxFile {
  readonly name: string;
  readonly mediaType: string;
  readonly bytes: Uint8Array;
  text(): string;
}

export interface BxError extends Error {
  code: string;
  status?: number;
  details: Record<string, unknown>;
}

type ArgumentList<Arguments> =
  Record<string, never> extends Arguments ? [args?: Arguments] : [args: Arguments];

export interface Operation<Arguments, Result> {
  (...args: ArgumentList<Arguments>): Promise<Result>;
  /** The first rows of a list. */
  first(count: number, ...args: ArgumentList<Arguments>): Promise<Result>;
  /** Concurrent calls, with results in order. Writes are one batch. */
  map(all: Iterable<Arguments>): Promise<Result[]>;
  /** The same write once more, on purpose. */
  readonly again: Operation<Arguments, Result>;
}

export interface TaskRequest {
  description: string;
  subagentType?: string;
  responseSchema?: object;
}

export interface Task {
  (task: TaskRequest | string, options?: Omit<TaskRequest, 'description'>): Promise<unknown>;
  map(all: Iterable<TaskRequest | string>, options?: Partial<TaskRequest>): Promise<unknown[]>;
}

export interface Bx {
  /** Waits for the person's answer, which is one of `choices` or fits the JSON Schema. */
  ask(question: string, options?: { choices?: unknown[]; schema?: object }): Promise<unknown>;
  /** Calls an operation by its full name. */
  call(name: string, args?: object): Promise<unknown>;
  /** Collects the writes that `collect` makes, and sends them in order as one batch. */
  changes(reason: string, collect: () => unknown): Promise<unknown[]>;
  /** An operation's arguments and result. */
  describe(name: string): Promise<string>;
  /** Gives the user a `.csv`, `.json`, `.md` or `.txt` file. */
  save(value: unknown, name: string): string;
  /** The operations and scripts that best match. */
  search(query?: string): Promise<{ name: string; summary: string; effect: 'read' | 'write' }[]>;
  /** Another name for `bx`. */
  readonly client: Bx;
  /** The functions that the session's Python cells defined: `await bx.python.double(21)`. */
  readonly python: Record<string, (...args: unknown[]) => Promise<unknown>>;
  /** Saved scripts. */
  readonly scripts: Record<string, (args?: object) => Promise<unknown>>;
  /** Values that the session's Python cells see too. */
  readonly shared: Record<string, unknown>;
  /** Starts a subagent: `task({ description, subagentType, responseSchema })`, or `task.map`. */
  readonly task: Task;
  /** A failed call, with `code`, `status` and `details`. */
  readonly Error: new (code: string, message: string) => BxError;
  /** A download or an upload, with `name`, `mediaType`, `bytes` and `text()`. */
  readonly File: new (content: string | Uint8Array, name: string, mediaType?: string) => BxFile;
}
