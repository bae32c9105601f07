// What a kernel reports both at the end of a cell and when it calls the other language.

import { z } from 'zod';

const MAX_TAPE_BYTES = 460_000;

export const sharedChangesSchema = z.record(z.string().max(200), z.string().nullable());

export const reportedClockSchema = z.strictObject({
  readings: z.int().positive(),
  tape: z
    .string()
    .max(MAX_TAPE_BYTES)
    .regex(/^[ -~]+$/),
});
