import { attributesSchema, expirySchema, keyLabelSchema, subjectSchema } from '@bx/contract';
import { z } from 'zod';
import { headerSecret } from './scalars.schema.js';

export const keySchema = z.strictObject({
  subject: subjectSchema.describe('The person or program, as the audit log names them'),
  label: keyLabelSchema.optional(),
  secret: headerSecret.describe('Long and random. Only its SHA-256 is stored'),
  roles: z.array(z.string()).default([]).describe("The tenant's roles, or built-in ones"),
  attributes: attributesSchema
    .default({})
    .describe('Facts that row rules read as `user.NAME`. Quote a number of 16 digits or more'),
  expiresAt: expirySchema
    .optional()
    .describe('A time with its zone, or a date, which means the start of that day in UTC'),
});
