import { isJsonObject, scalarText } from '@bx/contract';
import { leavesOf } from '../../leaves.js';
import type { Hidden, Origin, Suspects } from './hidden.js';
import { KeyIndex } from './key-index.js';
import { keyOf, markOfKey, mayHold } from './sieve.js';

/** Beyond this many values, comparing each with each text costs more than it saves. */
const MAX_SIFTED = 32;

/** What a walk has hidden of one record, and left in the clear. Its lists serve row after row. */
export class RecordValues {
  private readonly hiddenList: Hidden[] = [];
  private readonly clearList: string[] = [];
  private readonly marks: number[] = [];
  private readonly origins: Origin[] = [];
  private hiddenCount = 0;
  private clearCount = 0;

  get hidden(): Hidden[] {
    return this.hiddenList.slice(0, this.hiddenCount);
  }

  reset(): void {
    this.hiddenCount = this.clearCount = 0;
  }

  addClear(text: string, mark: number, origin: Origin): void {
    this.origins[this.clearCount] = origin;
    this.marks[this.clearCount] = mark;
    this.clearList[this.clearCount++] = text;
  }

  addHidden(hidden: Hidden): void {
    if (isJsonObject(hidden.value)) this.addLeaves(hidden);
    else this.hiddenList[this.hiddenCount++] = hidden;
  }

  /** The hidden values that may be repeated, and the texts that may repeat them. */
  suspects(): Suspects | undefined {
    const { hiddenList, hiddenCount, clearList, marks, clearCount } = this;
    if (hiddenCount > MAX_SIFTED) return this.suspectsAmongMany();

    let suspects: Suspects | undefined;
    for (let one = 0; one < hiddenCount; one++) {
      const hidden = hiddenList[one] as Hidden;
      const { value } = hidden;
      const key = keyOf(typeof value === 'number' ? `${value}` : scalarText(value));
      const mark = markOfKey(key);
      for (let at = 0; at < clearCount; at++) {
        const text = clearList[at] as string;
        if (((marks[at] as number) & mark) !== mark || !mayHold(text, key)) continue;
        suspects ??= { hidden: [], texts: [] };
        suspects.texts.push(text);
        if (suspects.hidden.at(-1) !== hidden) suspects.hidden.push(hidden);
      }
    }
    return suspects;
  }

  private suspectsAmongMany(): Suspects {
    const index = new KeyIndex(this.hidden);
    const texts = this.clearList
      .slice(0, this.clearCount)
      .filter((text, at) => index.mayBeIn(text, this.origins[at] as Origin));
    return { hidden: index.suspects, texts };
  }

  /** Each value inside a hidden object is looked for by itself. */
  private addLeaves(hidden: Hidden): void {
    for (const { leaf, path } of leavesOf(hidden.value)) {
      const place = path.reduce((parent, key) => parent.child(key), hidden.place);
      if (leaf !== null) this.addHidden({ ...hidden, value: leaf, place });
    }
  }
}
