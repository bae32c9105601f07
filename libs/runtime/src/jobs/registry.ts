export interface JobDeclaration {
  /** What the log calls it. */
  title: string;
  everyMs: number;
}

/**
 * Every background job. Each is run once for each tenant, and asks Postgres what is unfinished. Two
 * replicas may run one at the same time, so a handler takes a lease or a lock on what it works on.
 */
export const JOBS = {
  'resend-cells': { title: 'The sweep of cells', everyMs: 2000 },
  'end-spent-sessions': { title: 'The sweep of spent sessions', everyMs: 5000 },
  'resume-runs': { title: 'The sweep of runs', everyMs: 2000 },
  'run-schedules': { title: 'The sweep of schedules', everyMs: 1000 },
  'expire-approvals': { title: 'The expiry of approvals', everyMs: 2000 },
  'expire-inputs': { title: 'The expiry of tool calls and questions', everyMs: 2000 },
  'ask-about-unsettled-writes': { title: 'The sweep of unsettled writes', everyMs: 2000 },
  'resume-granted-calls': { title: 'The sweep of calls that wait for a grant', everyMs: 1000 },
  'record-refused-keys': { title: 'Recording refused keys', everyMs: 2000 },
  'apply-retention': { title: 'Retention', everyMs: 2000 },
  'finish-erasures': { title: 'The sweep of erasures', everyMs: 2000 },
  'delete-objects': { title: 'Deleting objects from the blob store', everyMs: 5000 },
  'send-webhooks': { title: 'The sweep of webhooks', everyMs: 1000 },
  'forward-audit': { title: 'Audit forwarding', everyMs: 1000 },
  'notice-failover': { title: 'The check for a failover', everyMs: 1000 },
  'index-audit': { title: 'Indexing the audit log', everyMs: 5000 },
} satisfies Record<string, JobDeclaration>;

export type JobName = keyof typeof JOBS;
