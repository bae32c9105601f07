import type { Sandbox } from '@bx/sandbox';

/** A session that this worker owns. */
export interface HostedSession {
  tenant: string;
  id: string;
  sandbox?: Sandbox;
  /** The fence and the run under which the sandbox last ran a cell. */
  fence?: number;
  runId?: string | null;
}
