import type { Json } from '@bx/contract';
import type { Sql } from '@bx/runtime';
import { type Source, sourcesOf } from '../tables/sources.js';
import { listChunks, listResults, listWishes } from '../tables/statements/trail-of.js';
import { type Piece, type Pieces, textsIn } from './pieces.js';

/** Something that a person said, and that can vouch for a destination. */
export interface Statement {
  by: 'goal' | 'answer' | 'config';
  text: string;
}

/**
 * All that has reached one cell's tree, as its journal has it: also through what it was forked from,
 * and the sessions that its scripts quote. So nothing needs to be tracked while code reads.
 */
export class Trail {
  sources: Source[] = [];
  /** Oldest first. */
  pieces: Piece[] = [];

  private readonly results = new Map<string, Piece>();
  private readonly chunks = new Map<string, Piece>();
  private readonly predicted: Piece[] = [];
  private readonly answers: Statement[] = [];
  private goals: Statement[] = [];
  private lastSeq = 0;
  private loading: Promise<unknown> = Promise.resolve();
  private queued: Promise<void> | undefined;

  constructor(
    private readonly sql: Sql,
    private readonly content: Pieces,
    private readonly sessionId: string,
    /** The cell, if this is its rehearsal. No other code has seen what a rehearsal read. */
    private readonly rehearsedCellId: string | null,
  ) {}

  get statements(): Statement[] {
    return [...this.goals, ...this.answers];
  }

  /** Resolves when all that was journalled by now is known. Calls made at once share the work. */
  catchUp(): Promise<void> {
    if (this.queued) return this.queued;
    const queued = this.loading.then(() => ((this.queued = undefined), this.load()));
    this.loading = queued.catch(() => undefined);
    return (this.queued = queued);
  }

  addPredicted(piece: Piece): void {
    this.predicted.push(piece);
  }

  private async load(): Promise<void> {
    const { sql, rehearsedCellId } = this;
    const sources = await sourcesOf(sql, this.sessionId);
    const cellIds = sources.flatMap(({ cells }) => cells.map(({ id }) => id));
    const [chunks] = await Promise.all([
      listChunks(sql, cellIds, rehearsedCellId),
      this.loadResults(cellIds),
      this.loadGoals(sources),
    ]);
    const chunksOf = Map.groupBy(
      chunks.map((chunk) => {
        const name = `${chunk.callId} ${chunk.place} ${chunk.kind}`;
        return this.chunks.get(name) ?? (this.chunks.set(name, chunk), chunk);
      }),
      ({ callId }) => (this.results.has(callId) ? callId : 'unfinished'),
    );
    const pieces: Piece[] = [];
    for (const result of this.results.values()) {
      if (result.operation !== 'ask') pieces.push(...(chunksOf.get(result.callId) ?? []), result);
    }
    this.pieces = pieces.concat(chunksOf.get('unfinished') ?? [], this.predicted);
    this.sources = sources;
  }

  /** Calls end out of order, so all are listed again if the count shows that one was passed over. */
  private async loadResults(cellIds: string[], after = this.lastSeq): Promise<void> {
    const { total, later } = await listResults(this.sql, cellIds, this.rehearsedCellId, after);
    for (const { seq, ...piece } of later) {
      if (this.results.has(piece.callId)) continue;
      if (piece.operation === 'ask') {
        const texts = textsIn(await this.content.contentOf(piece));
        this.answers.push(...texts.map((text) => ({ by: 'answer', text }) as const));
      }
      this.results.set(piece.callId, piece);
      this.lastSeq = Math.max(this.lastSeq, seq);
    }
    if (after > 0 && this.results.size < total) await this.loadResults(cellIds, 0);
  }

  private async loadGoals(sources: Source[]): Promise<void> {
    const count = (all: Source[]): number => all.reduce((sum, { typed }) => sum + typed, 0);
    if (count(sources) === count(this.sources)) return;
    this.goals = (await listWishes(this.sql, sources)).flatMap(({ goal, terms }) => {
      const given = Object.entries(terms.script?.arguments ?? {}).filter(
        ([name]) => !terms.defaulted?.includes(name),
      );
      const texts = terms.script ? textsIn(given.map(([, value]) => value) as Json) : [goal];
      return texts.map((text) => ({ by: 'goal', text }) as const);
    });
  }
}
