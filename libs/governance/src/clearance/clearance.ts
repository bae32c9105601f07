import { BxError, type Json, scalarText } from '@bx/contract';
import type { Journal } from '@bx/journal';
import { type Caller, masksCover, type ReadRights, type Rights, rowsCover } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import { type Source, sourcesOf } from '../tables/sources.js';
import { findHidden, type Search } from './hidden-values.js';
import { type Lens, type Reason, UNCHECKED } from './lens.js';
import { findNearHidden } from './near-numbers.js';
import { identifies, Quotation } from './quotation.js';
import { Remembered } from './remembered.js';
import { type Sighting, Sightings } from './sightings.js';
import { explain, type Verdict } from './withhold.js';

export type Viewer = Pick<
  Caller,
  'tenant' | 'subject' | 'roles' | 'attributes' | 'onBehalfOf' | 'person'
>;

/** Something of a session's. Its owner, where known, saves a query. */
export interface Viewed {
  sessionId: string;
  subject?: string;
  onBehalfOf?: string | null;
}

/** Journals only grow, so what was worked out for one length of journal holds for good. */
const verdicts = new Remembered<Verdict>();
const findings = new Remembered<string[]>();

/**
 * What one viewer may see of other people's sessions. A session's journal is the record of what it
 * has seen, and the viewer's masks and row rules of today are held over that.
 */
export class Clearance {
  /** True if nothing is ever hidden from the viewer. */
  readonly isTotal: boolean;

  private readonly sources = new Map<string, Promise<Source[]>>();

  constructor(
    readonly viewer: Viewer,
    readonly rights: Rights,
    private readonly sql: Sql,
    private readonly journal: Journal,
    private readonly newLens: () => Promise<Lens>,
  ) {
    this.isTotal = rights.masks.isEmpty && !rights.hasRowRules;
  }

  async verdictOn(viewed: Viewed): Promise<Verdict> {
    const sources = await this.sourcesOf(viewed);
    if (sources.length === 0) return {};
    const own = this.rights.readRights;
    let records: Reason | undefined;
    for (const { cells, readRights } of sources) {
      for (const cell of cells) {
        const verdict = await verdicts.of([own, cell], () => this.judgeCell(cell.id, readRights));
        if (verdict.content) return verdict;
        records ??= verdict.records;
      }
    }
    const hasGap = await this.hasGap(viewed, ({ hasFiles, isErased }) => hasFiles || isErased);
    if (hasGap) return { content: UNCHECKED, records: UNCHECKED };
    return verdicts.of(this.keyOf(sources), () => this.judgeTyped(viewed, sources, records));
  }

  /** For what cannot be shown in part. `what` starts a sentence. */
  async require(viewed: Viewed, what: string, level: keyof Verdict = 'content'): Promise<void> {
    const reason = (await this.verdictOn(viewed))[level];
    if (reason) throw new BxError('withheld', `${what} is withheld. ${explain(reason)}`);
  }

  /** Why the viewer may not see data that was fetched for the session, and is not in its journal. */
  async reasonAgainstData(viewed: Viewed, sightings: Sighting[]): Promise<Reason | undefined> {
    const session = (await this.sourcesOf(viewed)).find(({ id }) => id === viewed.sessionId);
    if (!session) return undefined;
    const lens = await this.newLens();
    return sightings.map((one) => lens.view(one, session.readRights).reason).find(Boolean);
  }

  /** What is left for the viewer of these calls' results. Earlier ones show the parents that row rules need. */
  async *resultsOf(
    viewed: Viewed,
    callIds: Set<string | undefined>,
  ): AsyncGenerator<{ callId?: string; shown: Json }> {
    if (callIds.size === 0) return;
    const lens = await this.newLens();
    for await (const [sighting, source] of this.sightings.of(await this.sourcesOf(viewed))) {
      const { kind, callId } = sighting;
      const isWanted = callIds.has(callId) && (kind === 'read' || kind === 'reply');
      if (!isWanted && !this.rights.hasViaRules) continue;
      const { shown } = lens.view(sighting, source.readRights);
      if (isWanted) yield { callId, shown };
    }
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

  /** Numbers that these texts may have made from a masked one, by their phrases. */
  async hiddenNumbers(viewed: Viewed, texts: string[]): Promise<string[]> {
    const sources = await this.sourcesOf(viewed);
    return findings.of([this.keyOf(sources), 'near', texts], async () =>
      findNearHidden(this.sightings.of(sources), await this.newLens(), texts),
    );
  }

  /** The same of one whole value, however short. `isIt` says which texts are that value. */
  async hidesValue(
    viewed: Viewed,
    value: string,
    isIt: (text: string) => boolean,
  ): Promise<boolean> {
    if (!(await this.verdictOn(viewed)).records) return false;
    if (await this.hasGap(viewed, ({ isErased }) => isErased)) return true;
    const find = (leaf: Json): string[] => (isIt(scalarText(leaf)) ? [value] : []);
    return (await this.hiddenAmong(viewed, value, { find, isOwnToRow: () => true })).length > 0;
  }

  private async hiddenAmong(viewed: Viewed, question: Json, search: Search): Promise<string[]> {
    const sources = await this.sourcesOf(viewed);
    return findings.of([this.keyOf(sources), question], async () =>
      findHidden(this.sightings.withTyped(sources), await this.newLens(), search),
    );
  }

  private keyOf(sources: Source[]): unknown {
    return [this.rights.readRights, sources.map(({ id, typed, cells }) => [id, typed, cells])];
  }

  /** A goal or code can spell out a masked field, or a value of a record that only bx has read. */
  private async judgeTyped(viewed: Viewed, sources: Source[], records?: Reason): Promise<Verdict> {
    const lens = await this.newLens();
    const texts: string[] = [];
    for (const source of sources) {
      for (const sighting of await this.sightings.typedIn(source)) {
        const { reason } = lens.view(sighting, source.readRights);
        if (reason) return { content: reason, records: reason };
        texts.push(sighting.value);
      }
    }
    if (!records) return {};
    const quotes = await this.hiddenQuotes(viewed, texts);
    const found = quotes.length > 0 ? quotes : await this.hiddenNumbers(viewed, texts);
    return found.length > 0 ? { content: records, records } : { records };
  }

  private async judgeCell(cellId: string, session: ReadRights): Promise<Verdict> {
    const lens = await this.newLens();
    let records: Reason | undefined;
    for await (const sighting of this.sightings.ofCell(cellId)) {
      const { reason } = lens.view(sighting, session);
      if (reason && sighting.kind !== 'preview') return { content: reason, records: reason };
      records ??= reason;
    }
    return { records };
  }

  /** True if something that the journal does not show may be hidden from the viewer. */
  private async hasGap(viewed: Viewed, isGap: (source: Source) => boolean): Promise<boolean> {
    const covers = (session: ReadRights): boolean => {
      const own = this.rights.readRights;
      return masksCover(own, session) && rowsCover(own, session);
    };
    return (await this.sourcesOf(viewed)).some((one) => isGap(one) && !covers(one.readRights));
  }

  /** None if nothing can be hidden: the viewer has no limits, or the session is their own. */
  private async sourcesOf(viewed: Viewed): Promise<Source[]> {
    const { sessionId } = viewed;
    if (this.isTotal || this.owns(viewed)) return [];
    const lookup = this.sources.get(sessionId) ?? sourcesOf(this.sql, sessionId);
    this.sources.set(sessionId, lookup);
    const sources = await lookup;
    const owner = sources.find(({ id }) => id === sessionId);
    return owner && this.owns(owner) ? [] : sources;
  }

  /** While it acts for a person, a key owns only what it did for that person. */
  private owns({ subject, onBehalfOf }: Omit<Viewed, 'sessionId'>): boolean {
    const { viewer } = this;
    return subject === viewer.subject && (!viewer.onBehalfOf || onBehalfOf === viewer.onBehalfOf);
  }

  private get sightings(): Sightings {
    return new Sightings(this.sql, this.journal, !this.isTotal);
  }
}
