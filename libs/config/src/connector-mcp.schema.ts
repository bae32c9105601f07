import { z } from 'zod';
import { hostValue } from './connector-auth.schema.js';
import { flag, httpUrl } from './scalars.schema.js';

/** YAML reads `8080` as a number, but a process takes only text. */
const word = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
  z.string().regex(/^[^\0]*$/, 'contains a NUL character'),
);

const paths = z.array(word.refine(Boolean, 'is empty')).default([]);

/** Where a server that the proxy starts finds itself. The loader fills this in. */
export interface McpSurroundings {
  /** Tells it from every other server on the host. */
  id: string;
  /** The config's folder. */
  folder: string;
  /** bx's own files, which it must never see. */
  privatePaths: string[];
}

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
    /** Further files and folders that it may read, and those that it may also change. */
    read: paths,
    write: paths,
    /** Without confinement, it can do all that the proxy's user can. */
    confined: flag.default(true),
    /** A hint is only the server's word, so by default every tool is a write. */
    trustReadOnlyHints: flag.default(false),
    /** Whether a write that the tool reports as failed may have happened all the same. */
    errorsMayHaveActed: flag.default(false),
  })
  .refine(({ url, command }) => !url !== !command, 'needs either a url or a command')
  .refine(
    ({ url, args, env, read, write }) =>
      !url || [args, Object.keys(env), read, write].flat().length === 0,
    'takes args, env, read and write only with a command',
  )
  .transform((mcp) => {
    const surroundings: McpSurroundings = { id: '', folder: '', privatePaths: [] };
    return { ...mcp, surroundings };
  });
export type McpConfig = z.infer<typeof mcpSchema>;
