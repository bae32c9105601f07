import type { CellOutput, Printed, Status } from '@bx/api';

/** How often an open run or cell is read again, beside its stream. */
export const POLL_MS = 3000;

/** As in @bx/api, which the console imports only for types: its schemas are the server's. */
export function isOpen(status: Status | undefined): boolean {
  return status !== undefined && !['succeeded', 'failed', 'cancelled'].includes(status);
}

export const NOTHING_PRINTED: Printed = { stdout: '', stderr: '' };

/** A resumed cell prints again what it has printed before, and the offset says where. */
export function withOutput(printed: Printed, { stream, offset, text }: CellOutput): Printed {
  const known = printed[stream];
  return { ...printed, [stream]: known + text.slice(Math.max(known.length - offset, 0)) };
}
