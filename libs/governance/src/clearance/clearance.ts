import type { Platform } from '@bx/audit';
import { BxError, type Json, scalarText } from '@bx/contract';
import { Journal } from '@bx/journal';
import { type Caller, type ReadRights, Rights, Tokenizer } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import { findHidden, type Search } from './hidden-values.js';
import { Lens, type Reason, UNCHECKED } from './lens.js';
import { identifies, Quotation } from './quotation.js';
import { Remembered } from './remembered.js';
import { type Sighting, sightingsIn, sightingsOf } from './sightings.js';
import { type Source, sourcesOf } from './sources.js';
import { explain, type Verdict } from './withhold.js';

export type Viewer = Pick<Caller, 'tenant' | 'subject' | 'roles' | 'attributes'>;
export type Surroundings = Pick<Platform, 'config' | 'db' | 'keyring'>;

/** Something of a session's. Its owner, where known, saves a query. */
export interface Viewed {
  sessionId: string;
  subject?: string;
}

/** Journals only grow, so what was worked out for one length of journal holds for good. */
const verdicts = new Remembered<Verdict>();
const findings = new Remembered<string[]>();

/**
 * What one viewer may see of other people's sessions. A session's journal is the record of what it
 * has seen, and the viewer's masks and row rules of today are held over that. Each session is looked
 * up once, so make this after reading whatever is to be shown.
 */
export class Clearance {
  private readonly sql: Sql;
  private readonly journal: Journal;
  /** None if nothing is ever hidden from the viewer. */
  private readonly lens?: Lens;
  private readonly sources = new Remembered<Source[]>();

  constructor(
    platform: Surroundings,
    private readonly viewer: Viewer,
  ) {
    const tenant = platform.config.tenants.get(viewer.tenant);
    if (!tenant)
      throw new BxError('unauthorized', `The tenant "${viewer.tenant}" is not configured.`);
    this.sql = platform.db.tenant(viewer.tenant);
    this.journal = new Journal(platform);
    const rights = new Rights(tenant, viewer);
    if (!rights.masks.isEmpty || rights.roles.some(({ rows }) => rows.length > 0)) {
      this.lens = new Lens(rights, new Tokenizer(platform.keyring, viewer.tenant));
    }
  }

  get isTotal(): boolean {
    return !this.lens;
  }

  async verdictOn(viewed: Viewed): Promise<Verdict> {
    const { lens } = this;
    if (!lens) return {};
    let records: Reason | undefined;
    for (const { cells, readRights } of await this.sourcesOf(viewed)) {
      for (const { id, entries } of cells) {
        const judge = (): Promise<Verdict> => this.judgeCell(lens, id, readRights);
        const verdict = await verdicts.of([lens.id, id, entries], judge);
        if (verdict.content) return verdict;
        records ??= verdict.records;
      }
    }
    const isOpaque = await this.hasGap(viewed, ({ hasFiles, isErased }) => hasFiles || isErased);
    return isOpaque ? { content: UNCHECKED, records: UNCHECKED } : { records };
  }

  /** For what cannot be shown in part. `what` starts a sentence. */
  async require(viewed: Viewed, what: string, level: keyof Verdict = 'content'): Promise<void> {
    const reason = (await this.verdictOn(viewed))[level];
    if (reason) throw new BxError('withheld', `${what} is withheld. ${explain(reason)}`);
  }

  /** Why the viewer may not see data that was fetched for the session, and is not in its journal. */
  async reasonAgainstData(viewed: Viewed, sightings: Sighting[]): Promise<Reason | undefined> {
    const own = (await this.sourcesOf(viewed)).find(({ id }) => id === viewed.sessionId);
    const views = own ? sightings.map((one) => this.lens?.view(one, own.readRights)) : [];
    return views.find((view) => view?.reason)?.reason;
  }

  /** Why the viewer may not see texts that came out of the session, judged by what they repeat. */
  async reasonAgainstTexts(viewed: Viewed, texts: string[]): Promise<Reason | undefined> {
    const { records } = await this.verdictOn(viewed);
    if (!records || (await this.hasGap(viewed, ({ isErased }) => isErased))) return records;
    return (await this.hiddenQuotes(viewed, texts)).length > 0 ? records : undefined;
  }

  /** The values that these texts repeat, and that the session holds only where the viewer may not look. */
  hiddenQuotes(viewed: Viewed, texts: string[]): Promise<string[]> {
    const quotation = new Quotation(texts);
    const find = (leaf: Json): string[] => quotation.repeatsOf(leaf);
    return this.hiddenAmong(viewed, texts, { find, isOwnToRow: identifies });
  }

  /** The same of one whole value, however short. `isIt` says which texts are that value. */
  async hidesValue(
    viewed: Viewed,
    value: string,
    isIt: (text: string) => boolean,
  ): Promise<boolean> {
    if (await this.hasGap(viewed, ({ isErased }) => isErased)) return true;
    const find = (leaf: Json): string[] => (isIt(scalarText(leaf)) ? [value] : []);
    return (await this.hiddenAmong(viewed, value, { find, isOwnToRow: () => true })).length > 0;
  }

  private async hiddenAmong(viewed: Viewed, question: Json, search: Search): Promise<string[]> {
    const { lens, sql, journal } = this;
    const sources = await this.sourcesOf(viewed);
    if (!lens || sources.length === 0) return [];
    return findings.of([lens.id, sources.map(({ cells }) => cells), question], () =>
      findHidden(sightingsIn(sql, journal, sources), lens, search),
    );
  }

  /** True if something that the journal does not show may be hidden from the viewer. */
  private async hasGap(viewed: Viewed, isGap: (source: Source) => boolean): Promise<boolean> {
    const sources = await this.sourcesOf(viewed);
    return sources.some((source) => isGap(source) && !this.lens?.covers(source.readRights));
  }

  private async judgeCell(lens: Lens, cellId: string, session: ReadRights): Promise<Verdict> {
    let records: Reason | undefined;
    for await (const sighting of sightingsOf(this.sql, this.journal, cellId)) {
      const { reason } = lens.view(sighting, session);
      if (reason && sighting.kind !== 'preview') return { content: reason, records: reason };
      records ??= reason;
    }
    return { records };
  }

  /** None if nothing can be hidden: the viewer has no limits, or the session is their own. */
  private async sourcesOf({ sessionId, subject }: Viewed): Promise<Source[]> {
    if (!this.lens || subject === this.viewer.subject) return [];
    const sources = await this.sources.of(sessionId, () => sourcesOf(this.sql, sessionId));
    const owner = sources.find(({ id }) => id === sessionId)?.subject;
    return owner === this.viewer.subject ? [] : sources;
  }
}
