import { kernelFactSchema, parseJson } from '@bx/contract';
import { z } from 'zod';
import { ARTIFACT_NAME, mediaTypeOf } from './artifact-names.js';
import { reportedClockSchema, sharedChangesSchema } from './kernel-progress.js';
import type { Execution } from './sandbox.js';

export const MAX_REPORT_BYTES = 64 * 1024 * 1024;

export const reportedFailureSchema = z.object({
  // Code may raise bx.Error with any code it likes, so odd ones become ordinary errors.
  code: z
    .string()
    .regex(/^[a-z_]{1,40}$/)
    .refine((code) => code !== 'cancelled')
    .catch('runtime_error'),
  message: z.string().max(10_000),
  line: z.int().optional(),
  traceback: z.string().max(50_000).optional(),
  hints: z.array(z.string().max(5000)).max(30).optional(),
});

const reportSchema = z.strictObject({
  json: z
    .string()
    .max(1_000_000)
    .transform((text) => parseJson(text))
    .optional(),
  text: z.string().max(50_000).optional(),
  columns: z.array(z.string().max(1000)).max(1000).optional().catch(undefined),
  error: reportedFailureSchema.optional(),
  // They only advise, so a column with an outlandish name must not cost the cell its result.
  facts: z.array(kernelFactSchema).max(10).catch([]).optional(),
  artifacts: z
    .array(
      z.object({
        name: z.string().regex(ARTIFACT_NAME),
        summary: z.string().max(2000).optional(),
        base64: z.string(),
      }),
    )
    .max(20)
    .default([]),
  shared: sharedChangesSchema.optional(),
  clock: reportedClockSchema.optional(),
});

export type KernelReport = Omit<Execution, 'stdout' | 'stderr'>;

/** A kernel runs user code, so its report is untrusted. Returns nothing if it is not valid. */
export function parseReport(line: string): KernelReport | undefined {
  try {
    const { json = null, text, columns, artifacts, ...rest } = reportSchema.parse(JSON.parse(line));
    return {
      value: json,
      valueText: text,
      ...(columns && { valueColumns: columns }),
      ...rest,
      artifacts: artifacts.map(({ name, summary, base64 }) => ({
        name,
        summary,
        mediaType: mediaTypeOf(name),
        bytes: Buffer.from(base64, 'base64'),
      })),
    };
  } catch {
    return undefined;
  }
}
