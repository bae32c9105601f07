import { setTimeout as sleep } from 'node:timers/promises';
import { BxError, type Json, type ReceiptCall } from '@bx/contract';
import { matchKey } from '@bx/journal';
import { BatchParts, type Peer } from '@bx/runtime';

/** How long a reply waits for one that came before it, which the code may never ask for. */
const TURN_PATIENCE_MS = 2000;

interface Entry {
  call: ReceiptCall;
  asked: boolean;
  delivered: PromiseWithResolvers<void>;
}

/** Stands in for the proxy during one cell, and answers from the receipt alone. */
export class RecordedCalls {
  private readonly entries: Entry[];
  private readonly unasked: Map<string, Entry[]>;
  private readonly batchParts = new BatchParts();
  private readonly unknown = new Set<string>();

  constructor(calls: ReceiptCall[]) {
    this.entries = calls
      .filter((call) => !call.parentId && (call.error || call.result !== undefined))
      .map((call) => ({ call, asked: false, delivered: Promise.withResolvers() }));
    const byOccurrence = this.entries.toSorted((a, b) => a.call.occurrence - b.call.occurrence);
    this.unasked = Map.groupBy(byOccurrence, ({ call }) => call.matchKey);
  }

  async answer(method: string, params: Json, peer: Peer): Promise<unknown> {
    if (method === 'batch.part') return this.batchParts.add(params);
    const operation = method.replace(/^bx\./, '');
    const args = ['changes', 'map'].includes(operation) ? this.batchParts.join(params) : params;
    const entry = this.unasked.get(matchKey(operation, args))?.shift();
    // A `.map` that was no batch: the code goes on to make its calls one by one.
    if (!entry && operation === 'map') return null;
    if (!entry) {
      this.unknown.add(operation);
      throw new BxError('replay_diverged', `The receipt has no such call of ${operation}.`);
    }
    entry.asked = true;
    await this.turnOf(entry);

    const { chunks, result, error } = entry.call;
    for (const rows of chunks) await peer.notify('rows', { rows: rows as Json[] });
    // On the next tick of the loop, this reply has been written.
    setImmediate(entry.delivered.resolve);
    if (error) throw new BxError(error.code, error.message, { details: error.details });
    return result;
  }

  /** Where the code's calls were not the recorded ones. */
  differences(): string[] {
    const left = new Set(
      this.entries.filter(({ asked }) => !asked).map(({ call }) => call.operation),
    );
    return [
      ...[...this.unknown].map((name) => `It made a call of ${name} that is not in the receipt.`),
      ...[...left].map((name) => `It did not make a recorded call of ${name}.`),
    ];
  }

  /** Threads get their replies in the order in which they first did. */
  private async turnOf(entry: Entry): Promise<void> {
    const previous = this.entries[this.entries.indexOf(entry) - 1];
    if (!previous || this.unknown.size > 0) return;
    await Promise.race([previous.delivered.promise, sleep(TURN_PATIENCE_MS, null, { ref: false })]);
  }
}
