import { once } from 'node:events';
import type { Json, JsonObject } from '@bx/contract';
import type { Connector, Operation } from '@bx/plugin';
import type { RehearsalEnd, RehearsalTerms } from '@bx/runtime';
import type { TreePast } from './tree-past.js';

/** As much of a rehearsal's or a dry run's predictions as reads need. */
export interface Overlay {
  /** The records and lists that the code has read or written under it. */
  readonly seen: Set<string>;
  over(connector: Connector): Connector;
  effectOn(read: Operation, place: JsonObject | undefined): 'record' | string[] | undefined;
  learnFrom(operation: string, result: Json): void;
}

/** As much of a rehearsal as calls outside the write path need. */
export interface Staged {
  readonly predictions: Overlay;
  readonly past: TreePast;
  end: RehearsalEnd;
}

/** Where a cell's proxy and its worker meet for a rehearsal. It has room for one at a time. */
export class Stage {
  /** From when the proxy asks for it until the worker has ended it. */
  current: { rehearsal: Staged; terms: RehearsalTerms; ending: AbortController } | undefined;
  private holder: Promise<unknown> | undefined;
  private request = Promise.withResolvers<void>();

  constructor(private readonly cellEnded: AbortSignal) {}

  get isTaken(): boolean {
    return !!this.holder;
  }

  /** Resolves when a rehearsal is next asked for. */
  get requested(): Promise<void> {
    return this.request.promise;
  }

  async vacancy(): Promise<void> {
    while (this.holder) await this.holder;
  }

  /** Keeps the stage for a rehearsal, and for journalling what it finds. */
  hold<T>(work: () => Promise<T>): Promise<T> {
    const done = work().finally(() => (this.holder = undefined));
    this.holder = done.catch(() => undefined);
    return done;
  }

  /** Resolves when the worker has run it, or the cell has ended. */
  async perform(rehearsal: Staged, terms: RehearsalTerms): Promise<void> {
    if (this.cellEnded.aborted) return;
    const ending = new AbortController();
    this.current = { rehearsal, terms, ending };
    this.request.resolve();
    this.request = Promise.withResolvers();
    await once(AbortSignal.any([ending.signal, this.cellEnded]), 'abort');
  }

  end(end: RehearsalEnd): void {
    if (!this.current) return;
    this.current.rehearsal.end = end;
    this.current.ending.abort();
    this.current = undefined;
  }
}
