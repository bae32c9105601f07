import { z } from 'zod';
import { whole } from './scalars.schema.js';

const s3Schema = z.strictObject({
  endpoint: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The store's address. Leave it out for Amazon's"),
  bucket: z.string().min(1).describe('It must exist'),
  region: z.string().min(1).default('us-east-1').describe('Requests are signed for it'),
  prefix: z.string().default('').describe("Begins each object's name, such as `bx/`"),
  credentials: z
    .strictObject({
      accessKeyId: z.string().min(1).describe("The key's id"),
      secretAccessKey: z.string().min(1).describe('Its secret'),
    })
    .optional()
    .describe("By default, they are found as AWS's own tools find them"),
  patienceMs: whole(0, 60_000)
    .default(10_000)
    .describe('How long a request is tried again while the store is down'),
});
export type S3Config = z.infer<typeof s3Schema>;

export const blobsSchema = z.strictObject({
  s3: s3Schema.optional().describe('An S3-compatible store. By default, Postgres holds them'),
});
