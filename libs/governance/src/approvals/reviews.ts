import type { PublishedCatalogs } from '@bx/catalog';
import type { Journal } from '@bx/journal';
import { type Caller, CallTokens, Rights, Tokenizer } from '@bx/policy';
import type { Keyring, LiveConfig } from '@bx/runtime';
import { notFound } from '../access/access-checks.js';
import { Review, type Standing } from './review.js';
export class Reviews {
  constructor(
    private readonly config: LiveConfig,
    private readonly keyring: Keyring,
    private readonly journal: Journal,
    private readonly catalogs: PublishedCatalogs,
  ) {}

  of(viewer: Caller, standing: Standing): Review {
    const tenant = this.config.tenant(viewer.tenant);
    if (!tenant) throw notFound('approval');
    const rights = new Rights(tenant, viewer);
    const tokens = new CallTokens(new Tokenizer(this.keyring, viewer.tenant));
    return new Review(this.journal, this.catalogs, viewer, standing, rights, tokens);
  }
}
