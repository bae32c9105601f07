import { z } from 'zod';
import type { Caller } from './authentication.js';
import { defineOperation, type Operation } from './operation.js';
import { pageOf, pageSchema, pagingFields } from './paging.js';
import { Problem } from './problem.js';

const entrySchema = z.object({
  at: z.iso.datetime(),
  tenant: z.string(),
  subject: z.string(),
  operation: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  idempotency_key: z.string().nullable(),
});

type Entry = z.output<typeof entrySchema>;
type Write = Pick<Entry, 'operation' | 'arguments' | 'idempotency_key'>;

/** Records every write that took effect, and lets each idempotency key take effect once. */
export class Ledger {
  private readonly entries: Entry[] = [];
  private readonly firstUses = new Map<string, { request: string; answer: unknown }>();

  /** `perform` is synchronous, so two requests with one key cannot interleave. */
  commit(caller: Caller, write: Write, perform: () => unknown): unknown {
    const key = write.idempotency_key;
    const scopedKey = JSON.stringify([caller.tenant, key]);
    const request = JSON.stringify([write.operation, write.arguments]);

    const firstUse = this.firstUses.get(scopedKey);
    if (firstUse?.request === request) return firstUse.answer;
    if (firstUse) {
      const detail = `The Idempotency-Key "${key}" was already used for a different request.`;
      throw new Problem(422, 'idempotency_key_reused', detail);
    }

    // A copy, because a later write may change the record that this one answers with.
    const answer = structuredClone(perform());
    this.entries.push({ at: new Date().toISOString(), ...caller, ...write });
    if (key !== null) this.firstUses.set(scopedKey, { request, answer });
    return answer;
  }

  entriesOf(tenant: string): Entry[] {
    return this.entries.filter((entry) => entry.tenant === tenant);
  }
}

export function ledgerOperation(ledger: Ledger): Operation {
  return defineOperation({
    id: 'get_ledger',
    method: 'GET',
    path: '/ledger',
    summary: "List the tenant's writes, oldest first",
    query: z.object(pagingFields),
    response: pageSchema(entrySchema),
    handle: ({ tenant }, { query }) => pageOf(ledger.entriesOf(tenant), query),
  });
}
