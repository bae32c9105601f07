// A chunk of rows as bytes. Postgres cannot compress what is sealed, and rows shrink severalfold.

import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { type Columns, fromColumns, type Json, parseJson, type WrittenOnce } from '@bx/contract';

/** The first byte. Format 1 is a bare zstd frame of rows, whose readers would mistake columns for them. */
const FORMAT = 2;
const MAX_DEPTH = 200;
const FASTEST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

export function packRows(rowsOrColumns: WrittenOnce): Buffer {
  return Buffer.concat([Buffer.of(FORMAT), zstdCompressSync(rowsOrColumns.text, FASTEST)]);
}

export function unpackRows(packed: Buffer): Json[] {
  const frame = packed[0] === FORMAT ? packed.subarray(1) : packed;
  const stored = parseJson(zstdDecompressSync(frame).toString(), MAX_DEPTH) as Json[] | Columns;
  return Array.isArray(stored) ? stored : fromColumns(stored);
}
