import type { PublishedCatalogs } from '@bx/catalog';
import {
  type ApprovalViewer,
  isJsonObject,
  type Json,
  type JsonObject,
  type RehearsedOutput,
  type ReviewedChange,
  scalarText,
} from '@bx/contract';
import { calls, type Journal, namePlaceholders, type WriteRequest } from '@bx/journal';
import {
  type Caller,
  type CallTokens,
  Masker,
  type Parent,
  type Rights,
  type RowScope,
} from '@bx/policy';
import type { Sql } from '@bx/runtime';
import { notFound } from '../access/access-checks.js';
import type * as approvals from '../tables/approvals.js';
import { argumentsUnlike, isSame, partUnlike } from './changed-parts.js';

/** How a viewer stands to a request. Only someone who is asked sees past the requester's masks. */
export type Standing = 'requester' | 'asked' | 'onlooker';

/** With the records by which a viewer's `via` rules judge it. */
type RealRequest = WriteRequest & { parents?: Parent[] };

/** The call that a request names, the writes that it decides, and all the rows behind those. */
export async function callsOf(
  sql: Sql,
  { callId, kind }: approvals.ApprovalRow,
): Promise<{ call: calls.CallRow; writes: calls.CallRow[]; rows: calls.CallRow[] }> {
  const rows = await (kind === 'write' ? calls.listAsked : calls.listWithParts)(sql, callId);
  const call = rows.find(({ id }) => id === callId);
  if (!call) throw notFound('approval');
  return { call, writes: asSigned(rows), rows };
}

/** The same call, and of its writes only how they stand. */
export async function outlineOf(
  sql: Sql,
  row: approvals.ApprovalRow,
): Promise<{ call: calls.CallRow; writes: calls.CallStanding[] }> {
  if (row.kind !== 'write') return callsOf(sql, row);
  const writes = asSigned(await calls.listAskedBriefly(sql, row.callId));
  return { call: await calls.get(sql, row.callId), writes };
}

/** People signed for a planned write, so that is what stays on show, with the state of the real one. */
export function asSigned<Row extends calls.CallStanding>(rows: Row[]): Row[] {
  const ids = new Set(rows.map(({ id }) => id));
  const states = new Map(rows.map(({ planId, state }) => [planId, state]));
  return rows
    .filter(({ kind, planId }) => kind !== 'changes' && !(planId && ids.has(planId)))
    .map((row) => ({ ...row, state: states.get(row.id) ?? row.state }));
}

/** What of these changes their viewer cannot see, and so cannot sign for. */
export function blindSpot(changes: ReviewedChange[]): ApprovalViewer['obstacle'] {
  if (changes.some(({ outOfScope }) => outOfScope)) return 'hidden_rows';
  return changes.some(({ hiddenFields }) => hiddenFields) ? 'hidden_fields' : undefined;
}

/** One request's writes, as one viewer may see them. */
export class Review {
  /** True once a change holds values that were masked for the requester. */
  hasRevealed = false;

  constructor(
    private readonly journal: Journal,
    private readonly catalogs: PublishedCatalogs,
    private readonly viewer: Caller,
    private readonly standing: Standing,
    private readonly rights: Rights,
    private readonly tokens: CallTokens,
  ) {}

  /** Equal for viewers from whom the same is hidden, and undefined if nothing is. */
  get limits(): string | undefined {
    const { masks, hasRowRules, outlook } = this.rights;
    return masks.isEmpty && !hasRowRules ? undefined : outlook;
  }

  async changesOf(writes: calls.CallRow[]): Promise<ReviewedChange[]> {
    const { tenant } = this.viewer;
    const requests = writes.map((write) => this.journal.requestOf(tenant, write));
    const entries = await this.journal.vault.find(
      tenant,
      requests.flatMap(({ review }) => review ?? []),
    );
    const reals = new Map(entries.map(({ token, value }) => [token, value as RealRequest]));
    const rights = this.rights.hasRowRules
      ? this.rights.over(await this.catalogs.operationsOf(tenant))
      : this.rights;
    const places = placesOf(writes);
    return writes.map((write, index) => {
      const stored = requests[index] ?? {};
      const real: RealRequest = reals.get(stored.review ?? '') ?? stored;
      for (const parent of real.parents ?? []) rights.rows.parents.add(parent);
      const scope = rights.reviewScope(write.operation, stored.record, real.arguments);
      const change = this.changeOf(write, stored, real, scope);
      return namePlaceholders(change, stored.placeholders, places);
    });
  }

  /** Code, a goal or a reason, which may name a masked field with its value. */
  text(text: string): string {
    return scalarText(this.masker().mask(text));
  }

  outputOf(
    { placeholders, ...output }: approvals.StoredOutput,
    writes: calls.CallRow[],
  ): RehearsedOutput {
    const named = namePlaceholders(output, placeholders, placesOf(writes));
    const { stdout, stderr, valueText, error } = named;
    return {
      stdout: this.text(stdout),
      stderr: this.text(stderr),
      valueText: valueText && this.text(valueText),
      error: error && this.text(error),
    };
  }

  private changeOf(
    write: calls.CallRow,
    stored: WriteRequest,
    real: WriteRequest,
    scope: RowScope,
  ): ReviewedChange {
    const { id: callId, operation } = write;
    const { irreversible, undoes } = stored;
    const change = {
      callId,
      operation,
      status: write.state === 'done' ? 'applied' : write.state,
      isRead: write.kind === 'read' || undefined,
      struck: write.isStruck || undefined,
      irreversible,
      undoes,
    };

    const after = real.after === undefined ? (real.arguments ?? {}) : real.after;
    if (this.standing !== 'requester' && !scope.admitsWrite(real.before, after)) {
      return { ...change, arguments: {}, outOfScope: true };
    }

    const masker = this.masker();
    const show = (view: WriteRequest): Pick<ReviewedChange, 'arguments' | 'before' | 'after'> => {
      const [before, after] = [view.before, view.after].map((record) =>
        record === undefined ? undefined : masker.mask(scope.withoutForeign(record)),
      );
      return { arguments: masker.mask(view.arguments ?? {}) as JsonObject, before, after };
    };
    const plain = show(stored);
    const shown =
      this.standing === 'asked' && real !== stored ? show(withRealChanges(stored, real)) : plain;
    this.hasRevealed ||= !isSame(shown as Json, plain as Json);

    const hiddenFields = this.hiddenIn(real);
    return {
      ...change,
      ...shown,
      hiddenFields: hiddenFields.length > 0 ? hiddenFields : undefined,
    };
  }

  /** The fields that a write changes, and that the viewer's masks would touch. */
  private hiddenIn({ arguments: args = {}, before, after }: WriteRequest): string[] {
    const masker = this.masker();
    const isLabel = (text: string): boolean => masker.namesField(text);
    masker.mask(partUnlike(before, after, isLabel));
    masker.mask(partUnlike(after, before, isLabel));
    masker.mask(argumentsUnlike(args, before ?? null));
    return [...masker.maskedFields];
  }

  private masker(): Masker {
    return new Masker(this.rights.masks, this.tokens);
  }
}

function placesOf(writes: calls.CallRow[]): Map<string, number> {
  return new Map(writes.map(({ id }, place) => [id, place]));
}

/** What the write leaves alone stays as the requester saw it: approving is no right to read it. */
function withRealChanges(stored: WriteRequest, real: WriteRequest): WriteRequest {
  return {
    arguments: real.arguments,
    before: realWhereChanged(stored.before, real.before, real.after),
    after: realWhereChanged(stored.after, real.after, real.before),
  };
}

function realWhereChanged(
  shown: Json | undefined,
  real: Json | undefined,
  otherSide: Json | undefined,
): Json | undefined {
  if (isSame(real, otherSide)) return shown;
  if (
    Array.isArray(real) &&
    Array.isArray(otherSide) &&
    Array.isArray(shown) &&
    shown.length === real.length
  ) {
    return real.map(
      (item, index) => realWhereChanged(shown[index], item, otherSide[index]) ?? null,
    );
  }
  if (!isJsonObject(real) || !isJsonObject(otherSide)) return real;

  const [seen, other] = [isJsonObject(shown) ? shown : {}, otherSide].map(
    (one) => new Map(Object.entries(one)),
  );
  const fields = Object.entries(real).map(
    ([key, item]) => [key, realWhereChanged(seen?.get(key), item, other?.get(key))] as const,
  );
  return Object.fromEntries(fields.filter(([, item]) => item !== undefined)) as JsonObject;
}
