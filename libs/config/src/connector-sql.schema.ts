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

export const sqlSchema = z.strictObject({
  url: z
    .string()
    .trim()
    .regex(/^postgres(ql)?:\/\//, 'must start with postgres://')
    .refine(
      (url) => URL.canParse(url.replace('@/', '@localhost/')) && !url.includes('#'),
      "is not a valid address. Write a password's # as %23, / as %2F and ? as %3F",
    )
    .describe('A `postgres://` address'),
  queries: named(
    z.string().regex(/^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_]{0,99}$/u, 'must be a name in snake_case'),
    querySchema,
  )
    .refine((queries) => queries.size > 0, 'must name at least one query')
    .describe('Each becomes a read. Text alone is short for `{ text }`'),
});
