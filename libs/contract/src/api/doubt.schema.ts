import { z } from 'zod';

const originSchema = z.object({
  kind: z
    .enum(['field', 'upload', 'written', 'unseen'])
    .describe(
      'In an untrusted field; in an upload; stored by a write that followed untrusted text; or nowhere, and the rest names the first untrusted text',
    ),
  operation: z.string().optional(),
  callId: z.uuid().optional(),
  field: z.string().optional(),
  record: z.string().optional().describe('The field that identifies the record, and its value'),
  file: z.string().optional(),
  excerpt: z
    .object({ before: z.string(), match: z.string(), after: z.string() })
    .optional()
    .describe("The text around the value, under the viewer's masks. Only in approvals"),
});
export type DoubtOrigin = z.infer<typeof originSchema>;

export const doubtSchema = z.object({
  argument: z.string(),
  value: z.string(),
  origin: originSchema.describe('Where the value was first seen'),
});
export type Doubt = z.infer<typeof doubtSchema>;

/** One sentence, in which whatever an outsider may have chosen is quoted. */
export function describeDoubt({ argument, value, origin }: Doubt): string {
  const { kind, operation, field, record, file } = origin;
  const inField = operation && `${field ? `${JSON.stringify(field)} of ` : ''}${operation}`;
  const place = inField ?? (file ? `the upload ${JSON.stringify(file)}` : undefined);
  const story = {
    field: `was first seen in untrusted text: ${place}${record ? ` (${JSON.stringify(record)})` : ''}`,
    upload: `was first seen in ${place ?? 'an upload'}`,
    written: `was read back after ${operation} had stored it, in a session that had read untrusted text`,
    unseen: `is in nothing that vouches for it, and the session has read untrusted text${place ? `: ${place}` : ''}`,
  }[kind];
  return `${argument} ${JSON.stringify(value)} ${story}.`;
}
