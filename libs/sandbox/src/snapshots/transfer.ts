import { z } from 'zod';
import type { WaitTimer } from './wait-timer.js';

const reportSchema = z.strictObject({
  /** How much the kernel sent, even if it then failed. */
  bytes: z.int().nonnegative().default(0),
  lost: z
    .array(z.strictObject({ name: z.string().max(1000), reason: z.string().max(1000) }))
    .max(1000)
    .default([]),
  error: z
    .strictObject({ reason: z.enum(['too_large', 'failed']), message: z.string().max(1000) })
    .optional(),
});

export type TransferReport = z.infer<typeof reportSchema>;

/** A snapshot's bytes on their way out of a kernel, or into one. */
export interface Transfer {
  /** Time spent on the caller's storage, which is not held against the kernel. */
  readonly waiting: WaitTimer;
  start(abort: () => void): void;
  /** Resolves once the bytes have caught up with the kernel's report. */
  finish(report: TransferReport): Promise<void>;
}

/** Pickling runs user code, so the report is untrusted. Returns nothing if it is not valid. */
export function parseTransferReport(line: string): TransferReport | undefined {
  try {
    return reportSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
