/** Whose act a record describes, and where it sits in run → cell → call. */
export interface AuditScope {
  tenant: string;
  subject: string;
  /** The person for whom the subject acts. */
  onBehalfOf?: string | null;
  agent?: string;
  sessionId?: string;
  runId?: string | null;
  cellId?: string;
  callId?: string;
}

export interface AuditEntry {
  kind:
    | `session.${'created' | 'ended' | 'forked' | 'restored' | 'erased'}`
    | `run.${'started' | 'cancel_requested' | 'finished' | 'exported' | 'erase_requested'}`
    | `model.${'request' | 'reply'}`
    | `cell.${'started' | 'output' | 'finished'}`
    | `${'run' | 'cell'}.undo_requested`
    | `call.${'intent' | 'chunk'}`
    | 'call'
    | `approval.${'requested' | 'revealed' | 'decided'}`
    | `input.${'requested' | 'answered'}`
    | `key.${'created' | 'revoked' | 'reinstated' | 'refused'}`
    | `sign_in.${'succeeded' | 'refused' | 'ended' | 'link_created' | 'rights_changed' | 'merged'}`
    | `audit.${'read' | 'exported'}`
    | `config.${'changed' | 'refused'}`
    | `connector.${'disabled' | 'enabled'}`
    | `grant.${'given' | 'revoked' | 'deleted'}`
    | `task.${'started' | 'finished'}`
    | `script.${'saved' | 'deleted'}`
    | `schedule.${'created' | 'paused' | 'resumed' | 'run_requested' | 'deleted'}`
    | 'flow.judged'
    | 'file.uploaded'
    | 'request.denied';
  operation?: string;
  outcome?: string;
  /** Stays in the chain for good, so it holds counts, codes and names but no business data. */
  detail?: Record<string, unknown>;
  payload?: unknown;
}
