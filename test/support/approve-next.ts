import type { BxClient } from '@bx/client';
import { eventually } from './eventually.js';

export async function approveNext(approver: BxClient) {
  const { id } = await eventually(async () => (await approver.approvals({ status: 'pending' }))[0]);
  return approver.decide(id, { approve: true });
}
