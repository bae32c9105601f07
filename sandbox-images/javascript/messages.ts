// What passes between the worker, the host's main thread and the threads that run cells.

import type { Snapshot } from 'quickjs-wasi';
import type { Stream } from './guest/bridge.js';

export interface Settings {
  memoryMb: number;
  stackKb: number;
  captureConsole: boolean;
}

export interface CellRequest {
  code: string;
  language: string;
  filename: string;
  /** Written to both output streams at the end. */
  marker: string;
  seed: string;
  tape: string;
  timeoutMs: number;
  /** All of `bx.shared`, if it is not as this kernel last saw it. */
  shared?: Record<string, string>;
  /** The cell is Python's, and this kernel only answers its calls. */
  serves?: boolean;
  beside?: Beside;
}

/** Python's tape and output so far, if it has a part in the cell. */
export interface Beside {
  readings: number;
  prefix: string;
  printed?: string;
}

/** A call or an answer, to Python or from it. */
export interface Turn {
  call?: object;
  answer?: object;
  shared?: Report['shared'];
  clock?: Report['clock'];
  printed?: string;
  beside?: Beside;
}

export type WorkerMessage =
  | CellRequest
  | { settings: Settings }
  | { snapshot: { max_bytes: number } }
  | { turn: Turn }
  | { restore: object }
  | { suspended: boolean }
  | { stack: true };

export interface SavedTimer {
  id: number;
  remainingMs: number;
  everyMs?: number;
}

/** All that a session is between cells. */
export interface Image {
  heap: Snapshot;
  /** Where in the heap the guest's half of the kernel is. */
  guest: number;
  timers: { lastId: number; pending: SavedTimer[] };
}

export interface Job {
  cell: CellRequest;
  settings: Settings;
  socketPath: string;
  shared: Map<string, string>;
  /** Absent for a session's first cell. */
  image?: Image;
}

export type StopReason =
  'timeout' | 'out_of_memory' | 'stack_overflow' | 'stalled' | 'sandbox_crashed';

/** The cell was cut off, and its heap is of no further use. */
export interface Stopped {
  stopped: { reason: StopReason; line?: number };
}

export interface Report {
  json?: string;
  text?: string;
  error?: object;
  artifacts?: object[];
  clock?: { readings: number; tape: string };
  shared?: Record<string, string | null>;
}

export type ThreadMessage =
  | { ready: true }
  | { stream: Stream; text: string }
  | { turn: Turn }
  | { report: Report }
  | { image: Image }
  | Stopped;

export interface ThreadData {
  modules: { engine: object; extensions: Record<string, object> };
  /** Set to 1 to interrupt the running cell, which no message could reach. */
  stopFlag: Int32Array;
  /** While it is 1, the running cell is handed no reply and no timer. */
  suspendFlag: Int32Array;
}
