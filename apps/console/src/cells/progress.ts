import type { CellOutput, Printed, Status } from '@bx/contract';

const POLL_MS = 3000;
const WAITING_POLL_MS = 10_000;

/** As in @bx/api, which the console imports only for types: its schemas are the server's. */
export function isOpen(status: Status | undefined): boolean {
  return status !== undefined && !['succeeded', 'failed', 'cancelled'].includes(status);
}

/** How soon a run or a cell is read again, beside its stream. */
export function pollInterval(status: Status | undefined): number | false {
  if (status === 'waiting_approval' || status === 'in_doubt') return WAITING_POLL_MS;
  return isOpen(status) && POLL_MS;
}

export const NOTHING_PRINTED: Printed = { stdout: '', stderr: '' };

/** A resumed cell prints again what it has printed before, and the offset says where. */
export function withOutput(printed: Printed, { stream, offset, text }: CellOutput): Printed {
  const known = printed[stream];
  return { ...printed, [stream]: known + text.slice(Math.max(known.length - offset, 0)) };
}
