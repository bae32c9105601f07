import { z } from 'zod';
import { hostValue } from './connector-auth.schema.js';
import { ownPaging } from './openapi.schema.js';
import { operationOverride } from './overrides.schema.js';
import { flag, httpUrl, named } from './scalars.schema.js';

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

export const toolSettings = named(
  z.string(),
  operationOverride.extend({
    paging: ownPaging.describe(
      "For a read: as an OpenAPI connector's `paging`, or `none` to return the result as it is",
    ),
    list: flag
      .optional()
      .describe('Whether a tool with no output schema returns a list. By default its name decides'),
  }),
);

export type ToolSettings = NonNullable<ReturnType<z.infer<typeof toolSettings>['get']>>;

export const mcpSchema = z
  .strictObject({
    url: httpUrl
      .optional()
      .describe(
        'A server that speaks Streamable HTTP or SSE. It takes `auth`, `headers` and `tls`',
      ),
    command: z
      .string()
      .min(1)
      .optional()
      .describe('A server on stdio, which each proxy starts without a shell'),
    args: z.array(word).default([]).describe("The command's arguments"),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/, 'is not a variable name'), hostValue(word))
      .default({})
      .describe(
        "Its variables, hidden in answers like `headers`. Of the proxy's it gets only `PATH`, `LANG` and `TZ`",
      ),
    cwd: z.string().default('.').describe('Its folder'),
    read: paths.describe('More files and folders that it may read'),
    write: paths.describe('Files and folders that it may also change'),
    confined: flag
      .default(true)
      .describe("With `false` it has all the rights of the proxy's user, and `bx doctor` warns"),
    trustReadOnlyHints: flag
      .default(false)
      .describe(
        "Makes tools with `readOnlyHint` reads. A hint is only the server's word, so by default all are writes",
      ),
    errorsMayHaveActed: flag
      .default(false)
      .describe('Puts a write in doubt whenever the tool reports it as failed'),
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
