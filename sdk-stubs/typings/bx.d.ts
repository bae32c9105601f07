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
  first(count: number, ...args: ArgumentList<Arguments>): Promise<Result>;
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
  call(name: string, args?: object): Promise<unknown>;
  changes(reason: string, collect: () => unknown): Promise<unknown[]>;
  describe(name: string): Promise<string>;
  save(value: unknown, name: string): string;
  search(query?: string): Promise<{ name: string; summary: string; effect: 'read' | 'write' }[]>;
  readonly client: Bx;
  readonly scripts: Record<string, (args?: object) => Promise<unknown>>;
  readonly shared: Record<string, unknown>;
  readonly task: Task;
  readonly Error: new (code: string, message: string) => BxError;
  readonly File: new (content: string | Uint8Array, name: string, mediaType?: string) => BxFile;
}
