import { closeSync, openSync, readSync } from 'node:fs';
import { BxError, messageOf } from '@bx/contract';

const STANDARD_INPUT = 0;

type Source = string | typeof STANDARD_INPUT;

/** Reads text as editors save it: UTF-8 with or without a BOM, or UTF-16 with one. */
export function readTextFile(source: Source, maxBytes: number): string {
  const name = source === STANDARD_INPUT ? 'standard input' : source;
  let bytes: Buffer;
  try {
    bytes = readBytes(source, maxBytes);
  } catch (cause) {
    const missing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
    const reason = missing ? 'there is no such file' : messageOf(cause);
    throw new BxError('invalid_file', `Cannot read ${name}: ${reason}.`, { cause });
  }

  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lines = new TextDecoder(encoding).decode(bytes).split('\n');
    const line = lines.findIndex((text) => text.includes('\uFFFD')) + 1;
    throw new BxError(
      'invalid_file',
      `${name}:${line}: this is not UTF-8. Save the file as UTF-8.`,
    );
  }
}

/** A pipe has no size to check beforehand, so the limit is on what is read. */
function readBytes(source: Source, maxBytes: number): Buffer {
  const descriptor = source === STANDARD_INPUT ? source : openSync(source, 'r');
  const buffer = Buffer.allocUnsafe(maxBytes + 1);
  try {
    for (let size = 0, count; size <= maxBytes; size += count) {
      count = readSync(descriptor, buffer, size, buffer.length - size, null);
      if (count === 0) return buffer.subarray(0, size);
    }
    throw new Error(`it is over the limit of ${maxBytes} bytes`);
  } finally {
    if (descriptor !== STANDARD_INPUT) closeSync(descriptor);
  }
}
