import { treeWrites } from '@bx/journal';
import type { Sql } from '@bx/runtime';

const MAX_HASHES = 50_000;

/**
 * The tree's journal as a rehearsal found it. Most writes of a loop have no past, or share one list
 * as theirs, so a few queries answer them all. The real cell asks the journal itself.
 */
export class TreePast {
  private readonly answers = new Map<string, Promise<object[]>>();

  private constructor(private readonly mayHave: (hash: string) => boolean) {}

  static async load(sql: Sql, rootSessionId: string): Promise<TreePast> {
    const hashes = await treeWrites.listHashes(sql, rootSessionId, MAX_HASHES);
    const [known, { sealer }] = [new Set(hashes), sql];
    return new TreePast((hash) => hashes.length === MAX_HASHES || known.has(sealer.disguise(hash)));
  }

  /** The answer to `query`, which must depend only on the calls that have one of these hashes. */
  async recall<Row extends object>(
    hashes: Record<string, string[]>,
    query: () => Promise<Row[]>,
  ): Promise<Row[]> {
    const key = JSON.stringify(
      Object.entries(hashes).map(([kind, some]) => [kind, some.filter(this.mayHave)]),
    );
    const answer = this.answers.get(key) ?? query();
    this.answers.set(key, answer);
    return (await answer).map((row) => ({ ...row }) as Row);
  }
}
