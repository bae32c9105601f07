import type { TextRow } from '../database.js';

const DATA_ROW = 0x44;
/** A message begins with its type, and a length that does not count the type. */
const HEADER_BYTES = 5;
const MAX_SLICED_BYTES = 64;
const MAX_DECODED_BYTES = 256 * 1024;

/**
 * Takes a cursor's rows out of what Postgres sends, and passes every other message on. pg decodes
 * each value with a native call and hands each row through four listeners, which takes thrice as long.
 */
export class RowReader {
  /** Rows go here while it is set. */
  rows: TextRow[] | undefined;
  private parts: Buffer[] = [];
  private missingBytes = 0;

  constructor(private readonly passOn: (message: Buffer) => void) {}

  take(part: Buffer): void {
    this.parts.push(part);
    if ((this.missingBytes -= part.length) > 0) return;
    const bytes = this.parts.length > 1 ? Buffer.concat(this.parts) : part;
    const latin1 = this.rows ? bytes.toString('latin1', 0, MAX_DECODED_BYTES) : '';

    let at = 0;
    for (let end; (end = endOfMessage(bytes, at)) <= bytes.length; at = end) {
      if (this.rows && bytes[at] === DATA_ROW) this.rows.push(rowAt(bytes, latin1, at));
      else this.passOn(bytes.subarray(at, end));
    }
    this.parts = at < bytes.length ? [bytes.subarray(at)] : [];
    this.missingBytes = endOfMessage(bytes, at) - bytes.length;
  }
}

/** Or of its header, if that is not all there. */
function endOfMessage(bytes: Buffer, at: number): number {
  const endOfHeader = at + HEADER_BYTES;
  if (endOfHeader > bytes.length) return endOfHeader;
  return Math.max(endOfHeader, at + 1 + bytes.readUInt32BE(at + 1));
}

function rowAt(bytes: Buffer, latin1: string, start: number): TextRow {
  const row = new Array<string | null>(bytes.readUInt16BE(start + HEADER_BYTES));
  for (let place = 0, at = start + HEADER_BYTES + 2; place < row.length; place++) {
    const length = bytes.readInt32BE(at);
    at += 4;
    row[place] = length < 0 ? null : textOf(bytes, latin1, at, (at += length));
  }
  return row;
}

/** Short ASCII is the same in Latin-1, and is cut from the text that one call has decoded. */
function textOf(bytes: Buffer, latin1: string, start: number, end: number): string {
  let isPlain = end - start <= MAX_SLICED_BYTES && end <= latin1.length;
  for (let at = start; isPlain && at < end; at++) isPlain = bytes[at]! < 0x80;
  return isPlain ? latin1.slice(start, end) : bytes.toString('utf8', start, end);
}
