import type { CellOutput, OutputStream } from '@bx/contract';
import type { cells } from '@bx/journal';

/** More than a running cell ever shows of one stream. */
const STREAM_SPAN = 1_000_000;

/** Turns successive readings of a running cell into events for the text that is new. */
export class OutputCursor {
  private readonly seen: Record<OutputStream, number>;

  constructor(position = 0) {
    this.seen = { stdout: position % STREAM_SPAN, stderr: Math.floor(position / STREAM_SPAN) };
  }

  /** How far both streams have been read, as one number that a listener can resume from. */
  get position(): number {
    return this.seen.stderr * STREAM_SPAN + this.seen.stdout;
  }

  *advance({ id: cellId, progress }: cells.CellRow): Generator<CellOutput> {
    for (const stream of ['stdout', 'stderr'] as const) {
      const offset = this.seen[stream];
      const text = progress?.[stream].slice(offset) ?? '';
      this.seen[stream] += text.length;
      if (text) yield { type: 'cell.output', cellId, stream, offset, text };
    }
  }
}
