import { attributesSchema, expirySchema, subjectSchema } from '@bx/api';
import { z } from 'zod';
import { headerSecret } from './scalars.schema.js';

export const keySchema = z.strictObject({
  subject: subjectSchema,
  secret: headerSecret,
  roles: z.array(z.string()).default([]),
  attributes: attributesSchema.default({}),
  expiresAt: expirySchema.optional(),
});
export type KeyConfig = z.infer<typeof keySchema>;
