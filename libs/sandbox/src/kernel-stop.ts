import { z } from 'zod';

const stopSchema = z.strictObject({
  reason: z.enum(['timeout', 'out_of_memory', 'stack_overflow', 'stalled', 'sandbox_crashed']),
  line: z.int().positive().optional(),
});

/** A kernel that enforces a limit itself says so instead of reporting, and is then destroyed. */
export type KernelStop = z.infer<typeof stopSchema>;

export function parseStop(line: string): KernelStop | undefined {
  if (!line.startsWith('{"stopped":')) return undefined;
  try {
    return stopSchema.parse((JSON.parse(line) as { stopped: unknown }).stopped);
  } catch {
    return undefined;
  }
}
