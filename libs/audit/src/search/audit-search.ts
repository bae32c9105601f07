import {
  type AuditFilter,
  type AuditQuery,
  type AuditRecord,
  BxError,
  type List,
} from '@bx/contract';
import type { Database } from '@bx/runtime';
import { chainPosition } from '../checkpoint.js';
import { readRecords } from '../stored-records.js';
import { conditionOf, periodOf, soughtId, type Stretch } from './filter.js';
import { stretchOf, updateIndex } from './search-index.js';

const MAX_LISTED_PAYLOAD_BYTES = 32 * 1024;
const MAX_CATCH_UP_MS = 10_000;
const BATCH = { limit: 500, maxTotalBytes: 4 * 1024 * 1024 };

/** Finds a tenant's records, among those that existed when the search began. */
export class AuditSearch {
  constructor(
    private readonly db: Database,
    private readonly tenant: string,
  ) {}

  /**
   * The cursor is the stretch that is left. Each read adds a record, so paging needs a fixed end.
   * Neither a page's length nor its cursor shows that `keep` left a record out.
   */
  async page(
    query: AuditQuery,
    keep = (found: AuditRecord[]): Promise<AuditRecord[]> => Promise.resolve(found),
  ): Promise<List<AuditRecord>> {
    const { limit, order, cursor } = query;
    const newestFirst = order === 'newest';
    const stretch = await this.stretchFor(query);
    const [after = 0, last = Infinity] = cursor?.split('-').map(Number) ?? [];
    const left = { first: Math.max(stretch.first, after + 1), last: Math.min(stretch.last, last) };

    const sql = this.db.tenant(this.tenant);
    const reading = { limit: limit + 1, newestFirst, maxPayloadBytes: MAX_LISTED_PAYLOAD_BYTES };
    const found: AuditRecord[] = [];
    for (let unread = left; found.length <= limit;) {
      const batch = await readRecords(sql, conditionOf(sql, query, unread), reading);
      found.push(...(await keep(batch)));
      const end = batch[limit]?.seq;
      if (!end) break;
      unread = newestFirst ? { ...unread, last: end - 1 } : { ...unread, first: end + 1 };
    }
    const next = found[limit]?.seq;
    const rest = next && (newestFirst ? `${after}-${next}` : `${next - 1}-${left.last}`);
    return { items: found.slice(0, limit), nextCursor: rest || null };
  }

  /** Every match, oldest first, with one batch in memory at a time. */
  async *batches(
    filter: AuditFilter,
    { first, last }: Stretch,
    maxPayloadBytes: number,
  ): AsyncGenerator<AuditRecord[]> {
    const sql = this.db.tenant(this.tenant);
    for (let next = first; ;) {
      const condition = conditionOf(sql, filter, { first: next, last });
      const batch = await readRecords(sql, condition, { ...BATCH, maxPayloadBytes });
      const end = batch.at(-1);
      if (!end) return;
      yield batch;
      next = end.seq + 1;
    }
  }

  /** Where matches can be. A search by business id is complete or refused, never partial. */
  async stretchFor(filter: AuditFilter): Promise<Stretch> {
    const { db, tenant } = this;
    const { records } = await chainPosition(db.tenant(tenant));
    if (soughtId(filter) && !(await updateIndex(db, tenant, records, MAX_CATCH_UP_MS))) {
      const message = 'The index of business ids is still being built. Try again shortly.';
      throw new BxError('index_unavailable', message);
    }
    const period = periodOf(filter);
    return period ? stretchOf(db.tenant(tenant), period, records) : { first: 1, last: records };
  }
}
