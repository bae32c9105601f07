import { StringDecoder } from 'node:string_decoder';
import { cutMark } from '@bx/contract';

/** Leaves room under 1 MB for the notice that output was cut. */
const KEPT_BYTES_EACH_END = 499_900;

/** One cell's share of a stream: its head and tail in bounded memory, up to the end marker. */
export class OutputCapture {
  totalBytes = 0;
  ended!: Promise<void>;

  private readonly head: Buffer[] = [];
  private tail: Buffer[] = [];
  private tailBytes = 0;
  private readonly decoder = new StringDecoder();
  /** The last few bytes, if they may be the start of the marker. */
  private undecided: Buffer = Buffer.alloc(0);
  private end: (() => void) | undefined;

  /** `onHead` hears the text that is sure to be kept, as it arrives. */
  constructor(
    private readonly marker: string,
    private readonly onHead?: (text: string) => void,
  ) {
    this.reopen();
  }

  /** Goes on after a marker, up to the next. */
  reopen(): void {
    if (!this.end) this.ended = new Promise((resolve) => (this.end = resolve));
  }

  write(chunk: Buffer): void {
    if (!this.end) return;
    const data = Buffer.concat([this.undecided, chunk]);
    const found = data.indexOf(this.marker);
    const decided = found === -1 ? data.length - this.markerStartIn(data) : found;
    this.keep(data.subarray(0, decided));
    this.undecided = found === -1 ? data.subarray(decided) : Buffer.alloc(0);
    if (found !== -1) this.close();
  }

  /** Ends the capture without a marker, as when the sandbox was killed. */
  close(): void {
    this.keep(this.undecided);
    this.undecided = Buffer.alloc(0);
    this.end?.();
    this.end = undefined;
  }

  read(): { text: string; isCut: boolean } {
    const all = Buffer.concat([...this.head, ...this.tail]);
    const isWhole = all.length === this.totalBytes;
    if (isWhole && decodedBytes(all) <= 2 * KEPT_BYTES_EACH_END) {
      return { text: all.toString(), isCut: false };
    }

    const head = fitting(all, (size) => all.subarray(0, characterStart(all, size - 1, -1)));
    const rest = all.subarray(head.length);
    const tail = fitting(rest, (size) =>
      rest.subarray(characterStart(rest, rest.length - size, 1)),
    );
    const missing = this.totalBytes - head.length - tail.length;
    return { text: head.toString() + cutMark(missing) + tail.toString(), isCut: true };
  }

  /** How many bytes at the end are the first bytes of the marker. */
  private markerStartIn(data: Buffer): number {
    let end = data.toString('latin1', Math.max(0, data.length - this.marker.length));
    while (!this.marker.startsWith(end)) end = end.slice(1);
    return end.length;
  }

  private keep(data: Buffer): void {
    const room = Math.max(0, KEPT_BYTES_EACH_END - this.totalBytes);
    this.totalBytes += data.length;
    if (room > 0 && data.length > 0) {
      this.head.push(data.subarray(0, room));
      this.onHead?.(this.decoder.write(data.subarray(0, room)));
    }
    if (data.length <= room) return;

    this.tail.push(data.subarray(room));
    this.tailBytes += data.length - room;
    if (this.tailBytes > 2 * KEPT_BYTES_EACH_END) {
      this.tail = [Buffer.concat(this.tail).subarray(-KEPT_BYTES_EACH_END)];
      this.tailBytes = KEPT_BYTES_EACH_END;
    }
  }
}

/** A byte that is not UTF-8 becomes a replacement character, which takes three. */
function decodedBytes(bytes: Buffer): number {
  return Buffer.byteLength(bytes.toString());
}

/** As much of one end as is still within its share once decoded. */
function fitting(bytes: Buffer, endOf: (size: number) => Buffer): Buffer {
  let size = Math.min(bytes.length, KEPT_BYTES_EACH_END);
  for (;;) {
    const excess = decodedBytes(endOf(size)) - KEPT_BYTES_EACH_END;
    if (excess <= 0) return endOf(size);
    size -= Math.ceil(excess / 3);
  }
}

/** Steps over UTF-8 continuation bytes, of which a character has at most three. */
function characterStart(bytes: Buffer, from: number, step: 1 | -1): number {
  let index = from;
  while (Math.abs(index - from) < 3 && ((bytes[index] ?? 0) & 0xc0) === 0x80) index += step;
  return index;
}
