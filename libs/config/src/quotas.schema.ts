import { z } from 'zod';
import { whole } from './scalars.schema.js';

/** What one tenant may use, over all orchestrators. A quota that is left out does not apply. */
export const quotasSchema = z
  .strictObject({
    sessions: whole(1, 1_000_000).describe(
      'Sessions that have not ended, and were used within `sandbox.idleMs`. `Retry-After` is 10 s',
    ),
    concurrency: whole(1, 1_000_000).describe(
      'Runs, and cells outside runs, that are queued or running and wait for no person. `Retry-After` is 1 s',
    ),
    requestsPerMinute: whole(1, 100_000_000).describe(
      'Authenticated requests, in a minute that begins with the first',
    ),
    tokensPerDay: whole(1, Number.MAX_SAFE_INTEGER).describe(
      'Input and output tokens since 00:00 UTC, cached ones in full. A run under way stops before its next turn, so it can pass the quota by one turn',
    ),
  })
  .partial();
