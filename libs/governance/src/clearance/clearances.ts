import type { PublishedCatalogs } from '@bx/catalog';
import { BxError } from '@bx/contract';
import type { Journal } from '@bx/journal';
import { leavesOf, Rights, Tokenizer } from '@bx/policy';
import type { Database, Keyring, LiveConfig } from '@bx/runtime';
import { sourcesOf } from '../tables/sources.js';
import { Clearance, type Viewer } from './clearance.js';
import { Lens } from './lens.js';
import { Quotation } from './quotation.js';
import { Sightings } from './sightings.js';

/** Works out what people may see of each other's sessions. */
export class Clearances {
  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly journal: Journal,
    private readonly catalogs: PublishedCatalogs,
  ) {}

  /** It looks each session up once, so ask for it after reading whatever is to be shown. */
  of(viewer: Viewer): Clearance {
    const { tenant } = viewer;
    const config = this.config.tenant(tenant);
    if (!config) throw new BxError('unauthorized', `The tenant "${tenant}" is not configured.`);
    const rights = new Rights(config, viewer);
    return new Clearance(viewer, rights, this.db.tenant(tenant), this.journal, () =>
      this.lensFor(tenant, rights),
    );
  }

  /** Every value that a session has seen and that these texts repeat, whoever may see it. */
  async quotesIn(
    { tenant, sessionId }: { tenant: string; sessionId: string },
    texts: string[],
  ): Promise<string[]> {
    const sql = this.db.tenant(tenant);
    const quotation = new Quotation(texts);
    const quotes = new Set<string>();
    const sources = await sourcesOf(sql, sessionId);
    for await (const [{ value }] of new Sightings(sql, this.journal).of(sources)) {
      for (const { leaf } of leavesOf(value)) {
        for (const quote of quotation.repeatsOf(leaf)) quotes.add(quote);
      }
    }
    return [...quotes];
  }

  private async lensFor(tenant: string, rights: Rights): Promise<Lens> {
    const isLimited = rights.hasRowRules || !rights.masks.isEmpty;
    const catalog = isLimited ? await this.catalogs.operationsOf(tenant) : [];
    return new Lens(rights.over(catalog), new Tokenizer(this.keyring, tenant));
  }
}
