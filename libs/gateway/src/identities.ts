import { type calls, cellClaims } from '@bx/journal';
import { Batches, type Database } from '@bx/runtime';

/** Finds out whom running cells act for. Calls that are made at once share one query. */
export class Identities {
  private readonly batches: Batches<calls.Attempt, cellClaims.RunningCell | undefined>;

  constructor(db: Database) {
    this.batches = new Batches((tenant, attempts) =>
      cellClaims.identify(db.tenant(tenant), attempts),
    );
  }

  find(tenant: string, attempt: calls.Attempt): Promise<cellClaims.RunningCell | undefined> {
    return this.batches.add(tenant, attempt);
  }
}
