import { z } from 'zod';
import { headerName, headerSecret, httpUrl, name, named, whole } from './scalars.schema.js';

const sinkSchema = z.strictObject({
  url: httpUrl,
  format: z.enum(['ndjson', 'splunk']).default('ndjson'),
  headers: z.record(headerName, headerSecret).default({}),
  batchSize: whole(1, 5000).default(500),
  timeoutMs: whole(100, 60_000).default(15_000),
});

/** A sink's place in the audit log is kept under its name. */
export const siemSchema = named(name, sinkSchema);
