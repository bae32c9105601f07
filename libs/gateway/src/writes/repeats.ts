// Finds out whether the tree has made a write before, and what then becomes of it.

import { isRawNumber, type Json, parseJson, type Requirement, scalarText } from '@bx/contract';
import { cells, matchKey, treeWrites } from '@bx/journal';
import { mapLeaves } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import type { Call } from '../call.js';
import { plainText } from './current/record-print.js';
import type { Unjournalled } from './unjournalled.js';
import { treeKey, type Write } from './write.js';

/** A date with a time of day, or a count of seconds or less since 1970. */
const TIMES =
  /\d{4}-?\d\d-?\d\d[T _-]?\d\d:?\d\d(:?\d\d(\.\d+)?)?|\b[12]\d{9}(\d{3}){0,3}(\.\d+)?\b/g;

type Earlier = treeWrites.EarlierWrite;

/** The hashes by which later writes will know this one. */
export interface Marks {
  fingerprint: string;
  outline?: string;
  target: string;
}

export type Verdict =
  | { kind: 'new' }
  /** A failed cell made it, and its recorded result is the answer. */
  | { kind: 'repair'; of: Earlier }
  | { kind: 'duplicate'; of: Earlier };

export function marksOf({ call, permitted, shownFacts }: Write): Marks {
  const { name } = permitted.operation;
  const content = mapLeaves(shownFacts.content, (leaf) =>
    isRawNumber(leaf) ? parseJson(plainText(leaf) ?? '') : leaf,
  );
  const timeless = mapLeaves(content, (leaf) => {
    const text = scalarText(leaf).replace(TIMES, '');
    return text === scalarText(leaf) ? leaf : text;
  });
  const [exact, outline] = [content, timeless].map((one: Json) =>
    treeKey(call, matchKey(name, one)),
  );
  return {
    fingerprint: exact as string,
    outline: outline === exact ? undefined : outline,
    target: matchKey(name, shownFacts.path),
  };
}

/** The tree's earlier writes, as far as they bear on some new ones. The tree must be locked. */
export class History {
  private readonly byFingerprint = new Map<string | null, Earlier[]>();
  private readonly byRecord = new Map<string | null, Earlier[]>();

  private readonly hasRepairs: boolean;

  private constructor(
    private readonly sql: Sql,
    private readonly call: Call,
    private readonly earlier: Earlier[],
    private readonly marks: Map<Write, Marks>,
    /** The failed cells whose code this cell runs again, as far as where they failed. */
    private readonly rerun: string[],
  ) {
    for (const write of earlier) this.remember(write);
    this.hasRepairs = earlier.some(({ awaitsRepair }) => awaitsRepair);
  }

  static async of(
    sql: Sql,
    call: Call,
    marks: Map<Write, Marks>,
    rehearsed?: Unjournalled,
  ): Promise<History> {
    const { cellId, runId } = call.identity;
    const all = [...marks];
    const hashesOf = (isAgain: boolean): string[] =>
      all.flatMap(([write, { fingerprint }]) =>
        write.permitted.isAgain === isAgain ? [fingerprint, spellingOf(write)] : [],
      );
    const hashes = {
      fingerprints: hashesOf(false),
      repairable: hashesOf(true),
      outlines: all.flatMap(([, { outline }]) => outline ?? []),
      recordKeys: all.flatMap(([{ recordKey }]) => recordKey ?? []),
    };
    const query = (): Promise<Earlier[]> =>
      treeWrites.listRelated(sql, { cellId, runId, ...hashes });
    const earlier = await (call.cell.rehearsal?.past.recall(hashes, query) ?? query());
    if (rehearsed) {
      for (const one of earlier) one.awaitsRepair &&= !rehearsed.repairedIds.has(one.id);
      for (const one of rehearsed.relatedTo([...hashes.fingerprints, ...hashes.recordKeys]))
        earlier.push(one);
    }
    const failed = earlier.filter(({ awaitsRepair, recordKey }) => awaitsRepair && recordKey);
    const rerun = await findRerun(sql, cellId, [...new Set(failed.map((one) => one.cellId))]);
    return new History(sql, call, earlier, marks, rerun);
  }

  /** Judges one batch's writes in order. If it `isEntered`, later batches are judged after it. */
  judge(writes: Write[], isEntered: (verdicts: Verdict[]) => boolean): Verdict[] {
    const inBatch = new Set(writes.map((write) => this.marksOf(write).fingerprint));
    const undo: (() => void)[] = [];
    const verdicts = writes.map((write): Verdict => {
      const verdict = this.verdictOn(write, inBatch);
      if (verdict.kind === 'new') undo.push(this.remember(this.asEarlier(write)));
      if (verdict.kind === 'repair') {
        verdict.of.awaitsRepair = false;
        undo.push(() => (verdict.of.awaitsRepair = true));
      }
      return verdict;
    });
    if (!isEntered(verdicts)) undo.reverse().forEach((step) => step());
    return verdicts;
  }

  /** What new writes need because they may be a failed cell's once more, slightly changed. */
  async suspicionsOf(writes: Write[]): Promise<Map<Write, Requirement>> {
    const { cellId, runId } = this.call.identity;
    const unrepaired = this.earlier.filter(({ awaitsRepair }) => awaitsRepair);
    const outlines = new Set(unrepaired.flatMap(({ outline }) => outline ?? []));
    const targets = new Set(
      unrepaired.flatMap((one) => (runId && one.runId === runId ? one.target : [])),
    );
    // Once a person has let the repair go on, the rest of its loop is not asked about one by one.
    const approved = targets.size > 0 ? await treeWrites.listApprovedTargets(this.sql, cellId) : [];
    for (const target of approved) targets.delete(target);

    const suspects = writes.filter((write) => {
      const { outline = '', target } = this.marksOf(write);
      return !write.permitted.isAgain && (outlines.has(outline) || targets.has(target));
    });
    return new Map(
      suspects.map((write) => {
        const reason = `A failed cell already sent a similar ${write.permitted.operation.name}`;
        return [write, { role: 'approver', people: 1, reason }];
      }),
    );
  }

  private verdictOn(write: Write, inBatch: Set<string>): Verdict {
    const { isAgain } = write.permitted;
    // A long loop of such writes would otherwise go through all those before it, each time.
    if (isAgain && !this.hasRepairs) return { kind: 'new' };
    const twins = [spellingOf(write), this.marksOf(write).fingerprint].flatMap(
      (hash) => this.byFingerprint.get(hash) ?? [],
    );
    // A repair goes through its failed cell's writes again, so those do not count as "since". But a
    // lone write that restores a state is an undo, and must not be swallowed.
    const isRetraced = (twin: Earlier, later: Earlier): boolean =>
      later.cellId === twin.cellId &&
      (!write.facts.setsState ||
        this.rerun.includes(twin.cellId) ||
        inBatch.has(later.fingerprint ?? ''));
    const repaired = twins.find(
      (twin) =>
        twin.awaitsRepair &&
        (twin.isAgain || !isAgain) &&
        this.writtenSince(write, twin).every((later) => isRetraced(twin, later)),
    );
    if (repaired) {
      // Once somebody else has undone it, the recorded result would be a false success.
      const isUndone = write.isSeenUndone && this.writtenSince(write, repaired).length === 0;
      if (isUndone && isAgain) return { kind: 'new' };
      return {
        kind: repaired.state === 'applied' && !isUndone ? 'repair' : 'duplicate',
        of: repaired,
      };
    }

    const last = twins.at(-1);
    const isNew = !last || isAgain || this.writtenSince(write, last).length > 0;
    return isNew ? { kind: 'new' } : { kind: 'duplicate', of: last };
  }

  /** Other writes to the same record, made after this one or queued behind it by this cell. */
  private writtenSince({ recordKey }: Write, twin: Earlier): Earlier[] {
    const onRecord = this.byRecord.get(recordKey ?? '') ?? [];
    return onRecord
      .slice(onRecord.indexOf(twin) + 1)
      .filter(
        ({ fingerprint, state, cellId }) =>
          fingerprint !== twin.fingerprint &&
          (state === 'applied' || cellId === this.call.identity.cellId),
      );
  }

  /** Returns how to forget it again. */
  private remember(write: Earlier): () => void {
    const listIn = (index: Map<string | null, Earlier[]>, key: string | null): Earlier[] =>
      index.get(key) ?? (index.set(key, []).get(key) as Earlier[]);
    const lists = [
      listIn(this.byFingerprint, write.fingerprint),
      listIn(this.byRecord, write.recordKey),
    ];
    for (const list of lists) list.push(write);
    return () => lists.forEach((list) => list.pop());
  }

  asEarlier(write: Write): Earlier {
    const { cellId, runId } = this.call.identity;
    const { fingerprint, outline = null, target } = this.marksOf(write);
    return {
      ...{ id: write.call.id, cellId, runId, state: 'pending', awaitsRepair: false },
      ...{ fingerprint, outline, target, recordKey: write.recordKey ?? null },
      isAgain: write.permitted.isAgain,
    };
  }

  private marksOf(write: Write): Marks {
    return this.marks.get(write) as Marks;
  }
}

/** Writes that were journalled before fingerprints are known by their arguments as spelt. */
function spellingOf({ call, permitted }: Write): string {
  return treeKey(call, matchKey(permitted.operation.name, permitted.args));
}

async function findRerun(sql: Sql, cellId: string, failedIds: string[]): Promise<string[]> {
  if (failedIds.length === 0) return [];
  const rows = await cells.findMany(sql, [cellId, ...failedIds]);
  const own = rows.find(({ id }) => id === cellId)?.code ?? '';
  return rows
    .filter(({ code, result }) => {
      const ran = code
        .split('\n')
        .slice(0, (result?.error?.line ?? 1) - 1)
        .join('\n')
        .trim();
      return own === code || (ran !== '' && own.trim().startsWith(ran));
    })
    .map(({ id }) => id);
}
