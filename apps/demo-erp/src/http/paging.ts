import { z } from 'zod';
import { urlInteger } from './url-values.js';

const DEFAULT_LIMIT = 100;
const MAX_LIMIT = 1000;

export const pagingFields = {
  offset: urlInteger(0).optional().meta({ description: 'Rows to skip' }),
  limit: urlInteger(1)
    .optional()
    .meta({ description: `Rows per page: ${DEFAULT_LIMIT} by default, at most ${MAX_LIMIT}` }),
};

export interface Paging {
  offset?: number;
  limit?: number;
}

export interface Page<Row> {
  results: Row[];
  total: number;
}

export function pageSchema<Row>(row: z.ZodType<Row>): z.ZodType<Page<Row>> {
  return z.object({
    results: z.array(row),
    total: z.int().describe('Matching rows over all pages'),
  });
}

/** Caps the limit without saying so, as many real systems do: clients must go by `total`. */
export function pageOf<Row>(rows: Row[], { offset = 0, limit = DEFAULT_LIMIT }: Paging): Page<Row> {
  return { results: rows.slice(offset, offset + Math.min(limit, MAX_LIMIT)), total: rows.length };
}
