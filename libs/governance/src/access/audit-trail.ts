import {
  type AuditLog,
  AuditSearch,
  chainPosition,
  EXPORT_FORMATS,
  findRecord,
  updateIndex,
} from '@bx/audit';
import type { AuditExportQuery, AuditFilter, AuditQuery, AuditRecord, List } from '@bx/contract';
import type { Caller } from '@bx/policy';
import type { Database } from '@bx/runtime';
import { auditRecordsFor } from '../clearance/audit-gate.js';
import type { Clearances } from '../clearance/clearances.js';
import { notFound, requireAuditor } from './access-checks.js';
import { withoutHiddenMatches } from './hidden-matches.js';

const INDEXING_MS_PER_TENANT = 1000;

/** The audit log as auditors read it. Nothing is shown before the reading is itself recorded. */
export class AuditTrail {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly clearances: Clearances,
  ) {}

  /** `narrow` leaves out more than the query can. */
  async list(
    caller: Caller,
    query: AuditQuery,
    narrow = (found: AuditRecord[]): Promise<AuditRecord[]> => Promise.resolve(found),
  ): Promise<List<AuditRecord>> {
    const page = await this.searchFor(caller).page(query, async (found) =>
      this.shownOf(caller, query, await narrow(found)),
    );
    const { limit, cursor, order, ...filter } = query;
    await this.recordReading(caller, page.items, filter);
    return page;
  }

  async get(caller: Caller, seq: number): Promise<AuditRecord> {
    requireAuditor(caller);
    const sql = this.db.tenant(caller.tenant);
    const record = await findRecord(sql, seq);
    if (!record) throw notFound('audit record');
    await this.recordReading(caller, [record]);
    const [shown] = await auditRecordsFor(sql, this.clearances.of(caller), [record]);
    return shown as AuditRecord;
  }

  async export(
    caller: Caller,
    { format, ...filter }: AuditExportQuery,
  ): Promise<{ mediaType: string; text: AsyncIterable<string> }> {
    const search = this.searchFor(caller);
    const stretch = await search.stretchFor(filter);
    const detail = { format, filter: recordable(filter), ...stretch };
    await this.audit.append(caller, { kind: 'audit.exported', detail });

    const layout = EXPORT_FORMATS[format];
    const shownOf = (batch: AuditRecord[]): Promise<AuditRecord[]> =>
      this.shownOf(caller, filter, batch);
    async function* text(): AsyncGenerator<string> {
      yield layout.heading;
      for await (const batch of search.batches(filter, stretch, layout.maxPayloadBytes)) {
        yield layout.write(await shownOf(batch));
      }
    }
    return { mediaType: layout.mediaType, text: text() };
  }

  /** Keeps the search index close behind each chain, so that a search has little to catch up. */
  async sweep(tenant: string): Promise<void> {
    const { records } = await chainPosition(this.db.tenant(tenant));
    await updateIndex(this.db, tenant, records, INDEXING_MS_PER_TENANT);
  }

  private async shownOf(
    caller: Caller,
    filter: AuditFilter,
    found: AuditRecord[],
  ): Promise<AuditRecord[]> {
    const clearance = this.clearances.of(caller);
    const records = await auditRecordsFor(this.db.tenant(caller.tenant), clearance, found);
    return withoutHiddenMatches(clearance, filter, records);
  }

  private searchFor(caller: Caller): AuditSearch {
    requireAuditor(caller);
    return new AuditSearch(this.db, caller.tenant);
  }

  private recordReading(caller: Caller, shown: AuditRecord[], filter?: AuditFilter): Promise<void> {
    return this.audit.append(caller, {
      kind: 'audit.read',
      detail: { filter: filter && recordable(filter), records: shown.length },
      payload: { seqs: shown.map(({ seq }) => seq) },
    });
  }
}

/** A business id is business data, and no erasure would ever reach it here. */
function recordable({ businessId, ...filter }: AuditFilter): object {
  const given = Object.entries({ ...filter, byBusinessId: Boolean(businessId) });
  return Object.fromEntries(given.filter(([, value]) => value));
}
