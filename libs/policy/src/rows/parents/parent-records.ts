import type { Json, JsonObject } from '@bx/contract';

/** The call that shows one parent. */
export type ParentRead = {
  operation: string;
  args: JsonObject;
};

/** Unmasked. `record` is null if there is no such parent. */
export type Parent = ParentRead & { record: Json };

/**
 * The parents that have been read for one call. Policy reads nothing itself: it notes what it was
 * asked for, and a record whose parent is not here is not admitted.
 */
export class ParentRecords {
  /** Goes up with each parent that was asked for and is not here. */
  misses = 0;
  private readonly parents = new Map<string, Parent>();
  private asked: Map<string, ParentRead> | undefined;

  get size(): number {
    return this.parents.size;
  }

  add(parent: Parent): void {
    this.parents.set(keyOf(parent), parent);
  }

  recordOf(read: ParentRead): Json | undefined {
    const key = keyOf(read);
    this.asked?.set(key, read);
    const parent = this.parents.get(key);
    if (!parent) this.misses++;
    return parent?.record;
  }

  /** What must be read before `judge` can give its true answer. Those may have parents in turn. */
  missingFor(judge: () => unknown): ParentRead[] {
    return [...this.askedBy(judge)].flatMap(([key, read]) => (this.parents.has(key) ? [] : read));
  }

  usedBy(judge: () => unknown): Parent[] {
    return [...this.askedBy(judge).keys()].flatMap((key) => this.parents.get(key) ?? []);
  }

  private askedBy(judge: () => unknown): Map<string, ParentRead> {
    const asked = (this.asked = new Map<string, ParentRead>());
    try {
      judge();
    } finally {
      this.asked = undefined;
    }
    return asked;
  }
}

function keyOf({ operation, args }: ParentRead): string {
  return operation + JSON.stringify(args);
}
