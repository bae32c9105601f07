import { z } from 'zod';
import { headerName, headerSecret, httpUrl, name, named, whole } from './scalars.schema.js';

const sinkSchema = z.strictObject({
  url: httpUrl.describe(
    'Gets a POST for each batch. Any 2xx takes it, and a redirect is a failure',
  ),
  format: z
    .enum(['ndjson', 'splunk'])
    .default('ndjson')
    .describe(
      'One record a line, as Vector, Logstash and Fluent Bit take; or each wrapped as a Splunk event',
    ),
  headers: z.record(headerName, headerSecret).default({}).describe('Sent with each batch'),
  batchSize: whole(1, 5000).default(500).describe('Lower it if the receiver answers 413'),
  timeoutMs: whole(100, 60_000).default(15_000).describe('For each batch'),
});

/** A sink's place in the audit log is kept under its name. */
export const siemSchema = named(name, sinkSchema);
