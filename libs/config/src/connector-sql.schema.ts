import { z } from 'zod';
import { flag, named, section } from './scalars.schema.js';

const scalar = z.union([z.string(), z.number(), z.boolean()]);

const parameterSchema = z.strictObject({
  description: z.string().optional().describe('What the model is told'),
  optional: flag.default(false).describe('If code leaves it out, it is NULL'),
  default: z
    .union([scalar, z.array(scalar)])
    .optional()
    .describe('Its value if code leaves it out'),
});

const querySchema = z.preprocess(
  (value) => (typeof value === 'string' ? { text: value } : value),
  z.strictObject({
    text: z
      .string()
      .trim()
      .min(1, 'is empty')
      .describe('One statement, with `:name` for each parameter'),
    summary: z.string().optional().describe('What the model is told'),
    parameters: named(z.string(), section(parameterSchema)).describe(
      'A parameter that is not listed is required',
    ),
  }),
);
export type QueryConfig = z.infer<typeof querySchema>;

export const sqlSchema = z
  .strictObject({
    url: z
      .string()
      .trim()
      .regex(/^(postgres(ql)?|mysql|mariadb):\/\//, 'must start with postgres:// or mysql://')
      .refine(
        (url) => URL.canParse(url.replace('@/', '@localhost/')) && !url.includes('#'),
        "is not a valid address. Write a password's # as %23, / as %2F and ? as %3F",
      )
      .describe('A `postgres://` or `mysql://` address'),
    tables: z
      .array(z.string().regex(/^[^.]+(\.[^.]+)?$/, 'must look like orders or sales.orders'))
      .default([])
      .transform((names) => [...new Set(names)])
      .describe('The tables and views that code may read with its own SQL, through `query`'),
    queries: named(
      z
        .string()
        .regex(/^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_]{0,99}$/u, 'must be a name in snake_case'),
      querySchema,
    ).describe('Each becomes a read. Text alone is short for `{ text }`'),
  })
  .refine(
    ({ tables, queries }) => tables.length + queries.size > 0,
    'must list tables or name at least one query',
  )
  .refine(
    ({ tables, queries }) => tables.length === 0 || !queries.has('query'),
    'has tables, so no query may be named query',
  );
