import { z } from 'zod';
import { hostValue } from './connector-auth.schema.js';
import { flag, httpUrl } from './scalars.schema.js';

/** YAML reads `8080` as a number, but a process takes only text. */
const word = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string().regex(/^[^\0]*$/, 'contains a NUL character'),
);

export const mcpSchema = z
  .strictObject({
    /** A server that speaks Streamable HTTP. */
    url: httpUrl.optional(),
    /** A server that the proxy starts, and speaks to over stdio. */
    command: z.string().min(1).optional(),
    args: z.array(word).default([]),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/, 'is not a variable name'), hostValue(word))
      .default({}),
    cwd: z.string().default('.'),
    /** A hint is only the server's word, so by default every tool is a write. */
    trustReadOnlyHints: flag.default(false),
    /** Whether a write that the tool reports as failed may have happened all the same. */
    errorsMayHaveActed: flag.default(false),
  })
  .refine(({ url, command }) => !url !== !command, 'needs either a url or a command')
  .refine(
    ({ url, args, env }) => !url || args.length + Object.keys(env).length === 0,
    'takes args and env only with a command',
  );
export type McpConfig = z.infer<typeof mcpSchema>;
