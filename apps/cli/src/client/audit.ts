import type { AuditFilter, Verification } from '@bx/contract';
import { print, printJson, table } from '../terminal.js';
import { connect, type Output } from './connection.js';

export type FilterOptions = Omit<AuditFilter, 'runId' | 'sessionId'> & {
  run?: string;
  session?: string;
};

export function filterOf({ run, session, ...rest }: FilterOptions): AuditFilter {
  return { ...rest, runId: run, sessionId: session };
}

export async function listAudit({
  json,
  limit,
  ...options
}: FilterOptions & Output & { limit: string }): Promise<void> {
  const page = await connect().auditPage({
    ...filterOf(options),
    order: 'newest',
    limit: Number(limit),
  });
  if (json) return printJson(page);
  if (page.items.length === 0) return print('No record matches.');

  const rows = page.items.map(
    ({ seq, at, subject, agent = '', kind, operation = '', outcome = '' }) => {
      return [String(seq), at, subject, agent, kind, operation, outcome];
    },
  );
  print(table([['SEQ', 'TIME', 'SUBJECT', 'AGENT', 'KIND', 'OPERATION', 'OUTCOME'], ...rows]));
  if (page.nextCursor) console.error('Older records match too. `bx audit export` gives them all.');
}

export async function verifyAudit({ json }: Output): Promise<void> {
  const verification = await connect().verifyAudit();
  if (!verification.ok) process.exitCode = 1;
  if (json) printJson(verification);
  else print(describeVerification(verification));
}

export function describeVerification({
  ok,
  records,
  head,
  firstBroken,
  reason,
}: Verification): string {
  if (!ok) return `The audit chain is broken at record ${firstBroken}. ${reason}`;
  return `The audit chain is intact: ${records} records${head ? `, ending in ${head}` : ''}.`;
}
