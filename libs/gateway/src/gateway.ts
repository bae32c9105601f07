import { randomUUID } from 'node:crypto';
import type { AuditLog } from '@bx/audit';
import { BxError, type Json } from '@bx/contract';
import type { ApprovalRequests, Signers } from '@bx/governance';
import { type CallOutcome, type Journal, matchKey } from '@bx/journal';
import { describeSpan, inSpan, isOutage, type Keyring, type Peer, type Wakeups } from '@bx/runtime';
import { performCall } from './call-pipeline.js';
import { type Call, tokensFor } from './call.js';
import { lookUpCatalog } from './catalog-lookup.js';
import { cellEnded, type CellScope } from './cell-scope.js';
import type { Directory } from './directory.js';
import { isTask } from './tasks/task-call.js';
import { isBatch, itemsOf } from './writes/batch.js';

/** Answers a sandbox's request: from the journal if it has been made before, else by making it. */
export class Gateway {
  constructor(
    private readonly journal: Journal,
    private readonly audit: AuditLog,
    private readonly keyring: Keyring,
    private readonly wakeups: Wakeups,
    private readonly requests: ApprovalRequests,
    private readonly signers: Signers,
    private readonly directory: Directory,
  ) {}

  async call(cell: CellScope, name: string, given: Json, peer: Peer): Promise<Json> {
    const args = isBatch(name) ? cell.batchParts.join(given) : given;
    if (name === 'map' && !(await this.mapsAsOne(cell, args))) return null;

    const kind = this.directory.isWrite(cell.sql.tenant, name) ? 'writes' : 'calls';
    const tally = { kind, number: ++cell.counts[kind] } as const;
    const answer = (): Promise<Json> =>
      this.answer(cell, name, args, peer, (call) => performCall(call, tally));
    return cell.track(
      inSpan('call', { kind: 'client', parent: cell.binding.traceparent ?? null }, answer),
    );
  }

  lookUp(cell: CellScope, name: string, args: Json, peer: Peer): Promise<Json> {
    const number = ++cell.counts.lookups;
    return cell.track(this.answer(cell, name, args, peer, (call) => lookUpCatalog(call, number)));
  }

  /**
   * A `.map` of writes is one batch. Any other is answered with null, and the SDK then makes its
   * calls one by one. So is one whose journal shows that it went that way before.
   */
  private async mapsAsOne(cell: CellScope, args: Json): Promise<boolean> {
    const items = itemsOf(args);
    const replay = await cell.journal().catch((error: unknown) => {
      throw isOutage(error) ? cell.interrupt('retry') : error;
    });
    if (replay.expects(matchKey('map', args))) return true;
    if (cell.binding.replayOf) return false;
    return items.every(
      ({ operation, arguments: one }) =>
        this.directory.isWrite(cell.sql.tenant, operation) &&
        !replay.expects(matchKey(operation, one)),
    );
  }

  private async answer(
    cell: CellScope,
    name: string,
    args: Json,
    peer: Peer,
    perform: (call: Call) => Promise<CallOutcome>,
  ): Promise<Json> {
    try {
      if (cell.ended.aborted) throw cellEnded();
      const replay = await cell.journal();
      const key = matchKey(name, args);
      const { occurrence, entry } = replay.match(key);
      if (entry && replay.printedOtherwise(entry, peer.clock?.printed)) {
        throw cell.interrupt('diverged');
      }
      const recorded = entry && (await this.journal.outcomeOf(cell.sql.tenant, entry.id));
      describeSpan({ 'bx.call.source': recorded ? 'journal' : 'live' });
      if (recorded) {
        cell.facts.add(name, recorded);
        if (entry.kind === 'write' && 'result' in recorded) {
          cell.rehearsal?.predictions.learnFrom(name, recorded.result);
        }
        return await replay.inOriginalOrder(entry.id, () =>
          this.redeliver(cell, entry.id, recorded, peer),
        );
      }

      // A past cell's replay touches no business system, and a resumed cell's only once caught up.
      if (cell.binding.replayOf) await replay.awaitCutOff();
      if (cell.binding.replayOf || (!entry && !(await replay.mayGoBeyond()))) {
        throw cell.interrupt('diverged');
      }

      // A rehearsal cannot know how a call that is under way will end, or what a subagent would say.
      if (cell.rehearsal && (entry || isTask(name))) throw cell.interrupt('parked');

      const identity = await cell.identify();
      const { audit, keyring, wakeups, requests, signers, journal, directory } = this;
      const context = {
        audit,
        keyring,
        wakeups,
        requests,
        signers,
        journal,
        directory,
        cell,
        peer,
        identity,
        ...directory.rulesFor(identity),
      };
      const request = {
        name,
        args,
        matchKey: key,
        occurrence,
        clock: peer.clock,
        tokens: tokensFor({ keyring, identity }),
        unfinished: entry,
      };
      const call = { ...context, ...request, id: entry?.id ?? randomUUID() };
      const outcome = await directory.during(() => perform(call));
      cell.facts.add(name, outcome);
      return unwrap(outcome);
    } catch (error) {
      // Code that saw an outage could not be replayed, so the attempt is made again instead.
      throw isOutage(error) ? cell.interrupt('retry') : error;
    }
  }

  private async redeliver(
    cell: CellScope,
    callId: string,
    outcome: CallOutcome,
    peer: Peer,
  ): Promise<Json> {
    for await (const rows of this.journal.chunksOf(cell.sql.tenant, callId, outcome)) {
      await peer.notify('rows', { rows });
    }
    return unwrap(outcome);
  }
}

function unwrap(outcome: CallOutcome): Json {
  if ('result' in outcome) return outcome.result;
  const { code, message, details } = outcome.error;
  throw new BxError(code, message, { details });
}
