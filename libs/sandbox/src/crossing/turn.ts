// A kernel that calls the other language, or answers it, sends a turn and then waits for one.
// The kernel that only serves begins with an empty turn, and is sent one when the cell has ended.

import { z } from 'zod';
import { reportedClockSchema, sharedChangesSchema } from '../kernel-progress.js';

const turnSchema = z.strictObject({
  call: z
    .strictObject({ name: z.string(), arguments: z.string(), collects: z.boolean() })
    .optional(),
  answer: z
    .strictObject({
      value: z.string().optional(),
      error: z
        .strictObject({ code: z.string(), message: z.string(), facts: z.string().optional() })
        .optional(),
      writes: z.array(z.string()).optional(),
    })
    .optional(),
  shared: sharedChangesSchema.optional(),
  /** The kernel's own tape so far. */
  clock: reportedClockSchema.optional(),
  /** A hash of what it has printed. */
  printed: z.string().max(32).optional(),
});
export type Turn = z.infer<typeof turnSchema>;

/** A kernel runs user code, so its turn is untrusted. Returns nothing if the line is not one. */
export function parseTurn(line: string): Turn | undefined {
  if (!line.startsWith('{"turn":')) return undefined;
  try {
    return turnSchema.parse((JSON.parse(line) as { turn: unknown }).turn);
  } catch {
    return undefined;
  }
}
