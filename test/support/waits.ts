import type { BxClient } from '@bx/client';
import { type Cell, hasEnded } from '@bx/contract';
import { eventually } from './eventually.js';

/** The cell once it has ended, or waits for a request other than the one it was waiting for. */
export function moveOn(client: BxClient, { id, approvalId }: Cell) {
  return eventually(async () => {
    const cell = await client.getCell(id);
    const asksAgain = cell.approvalId && cell.approvalId !== approvalId;
    return hasEnded(cell.status) || asksAgain ? cell : undefined;
  });
}

export function runEnd(client: BxClient, id: string) {
  return eventually(async () => {
    const run = await client.getRun(id);
    return hasEnded(run.status) ? run : undefined;
  });
}
