import { messageOf } from '@bx/contract';

/** Ids and names that say, in the log, which item is meant. */
type Label = Record<string, string>;

interface ItemFailure {
  label: Label;
  error: unknown;
}

class ItemsFailed extends Error {
  constructor(readonly failures: ItemFailure[]) {
    const cause = failures[0]?.error;
    super(messageOf(cause), { cause });
  }
}

/** Does the work for every item in turn, whatever becomes of the others. Then it throws if any failed. */
export async function attemptEach<Item>(
  items: Iterable<Item>,
  labelOf: (item: Item) => Label,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const failures: ItemFailure[] = [];
  for (const item of items) {
    try {
      await work(item);
    } catch (error) {
      failures.push({ label: labelOf(item), error });
    }
  }
  if (failures.length > 0) throw new ItemsFailed(failures);
}

/** One for each item that failed, or else the error itself. */
export function failuresIn(error: unknown): ItemFailure[] {
  return error instanceof ItemsFailed ? error.failures : [{ label: {}, error }];
}
