import { scalarText } from '@bx/contract';
import type { Hidden, Origin } from './hidden.js';
import { keyOf, keysIn, windowOf } from './sieve.js';

/** A value that is written shorter is never looked for in the other items of its list. */
const FAR_REACHING_CHARS = 7;

interface Bucket {
  values: Hidden[];
  /** Where they are, if they are all short and all in one list. */
  confinedTo?: { list: number; items: Set<number> };
}

/** The sieve for a record with many hidden values, such as a reply that holds a whole list. */
export class KeyIndex {
  private readonly buckets = new Map<number, Bucket>();
  private readonly windows = new Set<number>();
  private readonly hit = new Set<Bucket>();
  private hitsAll = false;

  constructor(values: Hidden[]) {
    for (const hidden of values) this.add(hidden);
  }

  /** The values that the texts so far may hold. */
  get suspects(): Hidden[] {
    return [...(this.hitsAll ? this.buckets.values() : this.hit)].flatMap(({ values }) => values);
  }

  mayBeIn(text: string, { list, item }: Origin): boolean {
    const keys = keysIn(text, this.windows);
    if (!keys) return (this.hitsAll = true);

    let isSuspect = false;
    for (const key of keys) {
      const bucket = this.buckets.get(key);
      const confinedTo = bucket?.confinedTo;
      if (!bucket || (confinedTo?.list === list && !confinedTo.items.has(item))) continue;
      this.hit.add(bucket);
      isSuspect = true;
    }
    return isSuspect;
  }

  private add(hidden: Hidden): void {
    const { list, item } = hidden.origin;
    const text = scalarText(hidden.value);
    const key = keyOf(text);
    let bucket = this.buckets.get(key);
    if (!bucket) {
      this.buckets.set(key, (bucket = { values: [], confinedTo: { list, items: new Set() } }));
      this.windows.add(windowOf(key));
    }
    bucket.values.push(hidden);
    if (text.length < FAR_REACHING_CHARS && bucket.confinedTo?.list === list) {
      bucket.confinedTo.items.add(item);
    } else bucket.confinedTo = undefined;
  }
}
