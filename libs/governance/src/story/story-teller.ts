import { normalizeId } from '@bx/audit';
import {
  type AuditRecord,
  type Change,
  isJsonObject,
  type Json,
  scalarText,
  type StoryEvent,
} from '@bx/contract';
import { calls, type Journal, runs } from '@bx/journal';
import { leavesOf } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import { namesId } from '../access/hidden-matches.js';
import { asSigned } from '../approvals/review.js';
import type { Clearance } from '../clearance/clearance.js';
import { changesUnder, notice } from '../clearance/withhold.js';

const MAX_GOAL_CHARS = 300;
const MAX_CHANGES = 20;
const UNSENT: Change['status'][] = ['pending', 'not_sent', 'dry_run'];

/** The calls that stand for a change set, and for a `.map` of writes. */
export const BATCHES = ['changes', 'map'];

/** Adds to audit records what the journal knows of them, as far as one viewer may see it. */
export class StoryTeller {
  private readonly goals = new Map<string, string | undefined>();

  constructor(
    private readonly sql: Sql,
    private readonly journal: Journal,
    private readonly clearance: Clearance,
    private readonly id: string,
  ) {}

  /** The record must already be as the viewer may see it. A batch is told only by what it left unsent. */
  async eventOf(record: AuditRecord, kind: StoryEvent['kind']): Promise<StoryEvent | undefined> {
    const { seq, at, subject, agent, sessionId, runId, cellId, outcome, detail, payload } = record;
    const named = await this.changesOf(record, kind);
    const isBatch = BATCHES.includes(record.operation ?? '');
    const changes = isBatch ? named.filter(({ status }) => UNSENT.includes(status)) : named;
    if (named.length > 0 && changes.length === 0) return undefined;

    const goal = await this.goalOf(runId);
    const verdict = sessionId ? await this.clearance.verdictOn({ sessionId }) : {};
    const reason = kind === 'read' ? verdict.content : (verdict.content ?? verdict.records);
    const isOfRequest = kind === 'asked' || kind === 'decided';

    return {
      ...{ seq, at, kind, subject, agent, runId, cellId },
      outcome: kind === 'asked' && detail.kind === 'in_doubt' ? 'in_doubt' : outcome,
      operation:
        isOfRequest || isBatch ? undefined : (record.operation ?? textOf(detail.operation)),
      onBehalfOf: kind === 'decided' ? undefined : textOf(detail.onBehalfOf),
      approvalId: isOfRequest ? textOf(detail.id) : undefined,
      comment: kind === 'decided' && isJsonObject(payload) ? textOf(payload.comment) : undefined,
      goal: verdict.content ? undefined : goal,
      changes: changesUnder(verdict, changes),
      withheld:
        reason && notice(reason, [...(verdict.content ? ['goal'] : []), 'changes', 'comment']),
    };
  }

  private async changesOf(
    { callId, detail, erased }: AuditRecord,
    kind: StoryEvent['kind'],
  ): Promise<Change[]> {
    if (!callId || erased || kind === 'read' || kind === 'decided') return [];
    const list = detail.kind === 'write' ? calls.listAsked : calls.listWithParts;
    const writes = asSigned(await list(this.sql, callId));
    const changes = this.journal.toChanges(this.sql.tenant, writes);
    if (changes.length === 1) return changes;
    const named = changes.filter((change) => this.isNamedIn(change.arguments as Json));
    return named.slice(0, MAX_CHANGES);
  }

  private isNamedIn(args: Json): boolean {
    return [...leavesOf(args)].some(({ leaf }) => namesId(normalizeId(scalarText(leaf)), this.id));
  }

  private async goalOf(runId?: string): Promise<string | undefined> {
    if (!runId) return undefined;
    if (!this.goals.has(runId)) {
      const run = await runs.find(this.sql, runId);
      this.goals.set(runId, run?.goal.slice(0, MAX_GOAL_CHARS).toWellFormed());
    }
    return this.goals.get(runId);
  }
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
