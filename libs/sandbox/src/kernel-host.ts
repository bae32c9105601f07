import type { Socket } from 'node:net';

export type Breach = 'out_of_memory' | 'process_limit';

/** What a driver provides around one started kernel. The rest is the same for every driver. */
export interface KernelHost {
  readonly socketPath: string;
  readonly control: Socket;
  readonly stdout: Socket;
  readonly stderr: Socket;
  /** Carries snapshots, in either direction. */
  readonly state: Socket;
  /** Its limits hold without being watched. */
  readonly isEnforced?: boolean;
  cpuMs(): number;
  /** How much more memory it may take. */
  freeBytes(): number;
  /** The limit that the sandbox has broken, if any. */
  breach(): Breach | undefined;
  /** Makes the kernel write its stack to the control channel. */
  requestStack(): void;
  /** Stops all user code, and ends any process but the kernel. False if it would not stop. */
  pause(): Promise<boolean>;
  /** Stops all user code in the middle of a cell, and ends nothing. False if it would not stop. */
  suspend(): Promise<boolean>;
  resume(): void;
  /** Kills the whole process tree. Output already written can still be read. */
  kill(): void;
  release(): Promise<void>;
}
