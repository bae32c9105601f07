import { z } from 'zod';
import { whole } from './scalars.schema.js';

/** What one tenant may use, over all orchestrators. A quota that is left out does not apply. */
export const quotasSchema = z
  .strictObject({
    sessions: whole(1, 1_000_000),
    concurrency: whole(1, 1_000_000),
    requestsPerMinute: whole(1, 100_000_000),
    tokensPerDay: whole(1, Number.MAX_SAFE_INTEGER),
  })
  .partial();
