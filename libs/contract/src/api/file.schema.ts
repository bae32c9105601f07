import { z } from 'zod';

export const MAX_FILE_BYTES = 25_000_000;
/** They share the sandbox's 64 MB of /tmp with whatever the code writes. */
export const MAX_SESSION_FILE_BYTES = 50_000_000;
export const MAX_SESSION_FILES = 50;
const MAX_NAME_BYTES = 200;

export const fileNameSchema = z
  .string()
  .regex(/^[^/\\\p{Cc}\p{Cs}]*$/u, 'must not hold a slash, a backslash or a control character')
  .regex(/[^.\s]/, 'must hold more than dots and spaces')
  .refine(
    (name) => new TextEncoder().encode(name).length <= MAX_NAME_BYTES,
    `must be at most ${MAX_NAME_BYTES} bytes long`,
  );

export const sessionFileSchema = z.object({
  name: z.string(),
  path: z.string().describe('Where code finds it'),
  size: z.int(),
  sha256: z.string(),
});
export type SessionFile = z.infer<typeof sessionFileSchema>;
