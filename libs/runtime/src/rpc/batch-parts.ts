import { BxError, isJsonObject, type Json } from '@bx/contract';

const MAX_HELD_MB = 32;

/** A batch of writes may be larger than a request. It then comes in parts, which its request names. */
export class BatchParts {
  private readonly held = new Map<Json, { writes: Json[]; chars: number }>();
  private heldChars = 0;
  private lastNumber = 0;

  /** Returns the part's number. */
  add(part: Json): number {
    const writes = isJsonObject(part) ? part.writes : undefined;
    if (!Array.isArray(writes) || writes.length === 0) {
      throw new BxError('invalid_arguments', 'A part of a batch needs writes.');
    }
    const chars = JSON.stringify(writes).length;
    if (this.heldChars + chars > MAX_HELD_MB * 2 ** 20) {
      // The batch is lost, and what it has sent so far must not crowd out the next.
      this.held.clear();
      this.heldChars = 0;
      throw new BxError('too_large', `A change set or a .map may have ${MAX_HELD_MB} MB.`);
    }
    this.heldChars += chars;
    this.held.set(++this.lastNumber, { writes, chars });
    return this.lastNumber;
  }

  /** The request as it would be had it come whole. */
  join(request: Json): Json {
    if (!isJsonObject(request)) return request;
    const { parts, ...whole } = request;
    if (!Array.isArray(parts) || !Array.isArray(whole.writes)) return request;
    return { ...whole, writes: [...parts.flatMap((number) => this.take(number)), ...whole.writes] };
  }

  private take(number: Json): Json[] {
    const part = this.held.get(number);
    if (!part) throw new BxError('invalid_arguments', 'A part of this batch is missing.');
    this.held.delete(number);
    this.heldChars -= part.chars;
    return part.writes;
  }
}
