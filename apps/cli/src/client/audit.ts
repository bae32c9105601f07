import type { Verification } from '@bx/api';
import { print, printJson } from '../terminal.js';
import { connect, type Output } from './connection.js';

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
