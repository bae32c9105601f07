import type { SessionSandbox } from '../session-sandbox.js';

/** A session that this worker owns. */
export interface HostedSession {
  tenant: string;
  id: string;
  /** Absent until the worker has claimed a cell of it, and again once it has let it go. */
  fence?: number;
  sandbox?: SessionSandbox;
  /** The cell after which the sandbox's state stands. Absent while that is not known. */
  stateId?: string;
  /** What a replay would have to do, were the sandbox lost now. */
  unsaved?: { ms: number; maxSnapshotMb: number };
  /** Its state came from a snapshot, where a replay of every cell might be more faithful. */
  mayBeInexact?: boolean;
  lastSnapshotMs?: number;
  /** For the next cell. */
  notices: string[];
}
