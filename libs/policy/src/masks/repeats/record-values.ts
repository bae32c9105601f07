import { isJsonObject, type Json, scalarText } from '@bx/contract';
import { leavesOf } from '../../leaves.js';
import type { MaskRule } from '../mask-rules.js';
import type { Place } from '../places.js';
import { keyOf, markOfKey, mayHold } from './sieve.js';

/** Beyond this many values, comparing each with each text costs more than it saves. */
const MAX_SIFTED = 32;

/** Which item of which list in the record something is in. Zero for the record's own fields. */
export interface Origin {
  list: number;
  item: number;
}

export interface Hidden {
  value: Json;
  rule: MaskRule;
  place: Place;
  origin: Origin;
}

export interface Suspects {
  hidden: Hidden[];
  texts: string[];
}

/** What a walk has hidden of one record, and left in the clear. Its lists serve row after row. */
export class RecordValues {
  private readonly hiddenList: Hidden[] = [];
  private readonly clearList: string[] = [];
  private readonly marks: number[] = [];
  private hiddenCount = 0;
  private clearCount = 0;

  get hidden(): Hidden[] {
    return this.hiddenList.slice(0, this.hiddenCount);
  }

  reset(): void {
    this.hiddenCount = this.clearCount = 0;
  }

  addClear(text: string, mark: number): void {
    this.marks[this.clearCount] = mark;
    this.clearList[this.clearCount++] = text;
  }

  /** Each value inside a hidden object is looked for by itself. */
  addHidden(hidden: Hidden): void {
    const { value, place } = hidden;
    if (typeof value !== 'object' || !isJsonObject(value)) {
      this.hiddenList[this.hiddenCount++] = hidden;
      return;
    }
    for (const { leaf, path } of leavesOf(value)) {
      const inner = path.reduce((parent, key) => parent.child(key), place);
      if (leaf !== null) this.addHidden({ ...hidden, value: leaf, place: inner });
    }
  }

  /** The hidden values that may be repeated, and the texts that may repeat them. */
  suspects(): Suspects | undefined {
    const { hiddenList, hiddenCount, clearList, marks, clearCount } = this;
    if (hiddenCount > MAX_SIFTED) {
      return { hidden: this.hidden, texts: clearList.slice(0, clearCount) };
    }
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
}
