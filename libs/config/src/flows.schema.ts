import { z } from 'zod';
import { fieldName, named, patterns } from './scalars.schema.js';

const operations = patterns.min(1, 'must name at least one operation');

const sourceSchema = z.strictObject({
  operations: operations.describe('Patterns of the operations whose results it concerns'),
  fields: z
    .array(fieldName)
    .min(1, 'must name a field; leave it out for the whole result')
    .optional()
    .describe('Names or dotted paths, at any depth. Left out, the whole result'),
});
export type FlowSource = z.infer<typeof sourceSchema>;

const confidentialSchema = z.strictObject({
  operations: operations.describe('Patterns of the operations that return it'),
  notTo: operations.describe('Operations that are denied once one of those has been read'),
});

export const flowsSchema = z.strictObject({
  untrusted: z
    .array(sourceSchema)
    .default([])
    .describe('What outsiders can write. It replaces what bx derives for those operations'),
  trusted: z
    .array(sourceSchema)
    .default([])
    .describe('What outsiders cannot write, although bx would take it for free text'),
  destinations: named(patterns.element, z.array(fieldName)).describe(
    'For each operation or pattern, the arguments that say where money or data goes. `[]` for none',
  ),
  links: named(patterns.element, z.array(fieldName)).describe(
    'For each operation or pattern, the text arguments in which each web address is a destination',
  ),
  vouched: z
    .array(z.string().trim().min(1))
    .default([])
    .describe('Accounts, addresses and URLs that never need a question. Each matches as a whole'),
  confidential: z
    .array(confidentialSchema)
    .default([])
    .describe('Data that must not reach certain operations'),
});
export type FlowsConfig = z.infer<typeof flowsSchema>;
