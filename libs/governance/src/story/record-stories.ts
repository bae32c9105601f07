import { normalizeId } from '@bx/audit';
import type { PublishedCatalogs } from '@bx/catalog';
import type { AuditRecord, List, StoryEvent, StoryQuery } from '@bx/contract';
import type { Journal } from '@bx/journal';
import type { Caller } from '@bx/policy';
import type { Database } from '@bx/runtime';
import type { AuditTrail } from '../access/audit-trail.js';
import type { Clearances } from '../clearance/clearances.js';
import { writesAmong } from '../tables/statements/writes-among.js';
import { BATCHES, StoryTeller } from './story-teller.js';

const OF_APPROVALS: Partial<Record<string, StoryEvent['kind']>> = {
  'approval.requested': 'asked',
  'approval.decided': 'decided',
};

/** What happened to one business record. It is a search of the audit log, and is recorded as one. */
export class RecordStories {
  constructor(
    private readonly db: Database,
    private readonly trail: AuditTrail,
    private readonly journal: Journal,
    private readonly catalogs: PublishedCatalogs,
    private readonly clearances: Clearances,
  ) {}

  async tell(
    caller: Caller,
    businessId: string,
    { reads, ...page }: StoryQuery,
  ): Promise<List<StoryEvent>> {
    const sql = this.db.tenant(caller.tenant);
    const catalog = await this.catalogs.operationsOf(caller.tenant);
    const writes = catalog.filter(({ effect }) => effect === 'write').map(({ name }) => name);
    const writeNames = new Set([...writes, ...BATCHES]);

    // The journal also knows the writes of an operation that has left the catalog.
    const kinds = new Map<number, StoryEvent['kind']>();
    const keep = async (found: AuditRecord[]): Promise<AuditRecord[]> => {
      const journalled = await writesAmong(
        sql,
        found.flatMap(({ callId }) => callId ?? []),
      );
      for (const { seq, kind, operation = '', callId = '' } of found) {
        const isWrite = writeNames.has(operation) || journalled.has(callId);
        kinds.set(seq, OF_APPROVALS[kind] ?? (isWrite ? 'write' : 'read'));
      }
      // Each write of a batch that went through has a record of its own.
      return found
        .filter(({ operation = '', outcome }) => !BATCHES.includes(operation) || outcome !== 'ok')
        .filter(({ seq }) => reads || kinds.get(seq) !== 'read');
    };
    const query = { ...page, businessId, order: 'newest' } as const;
    const { items, nextCursor } = await this.trail.list(caller, query, keep);

    const clearance = this.clearances.of(caller);
    const teller = new StoryTeller(sql, this.journal, clearance, normalizeId(businessId));
    const events: StoryEvent[] = [];
    for (const record of items) {
      const event = await teller.eventOf(record, kinds.get(record.seq) ?? 'read');
      if (event) events.push(event);
    }
    return { items: events, nextCursor };
  }
}
