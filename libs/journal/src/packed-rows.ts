// A chunk of rows as bytes. Postgres cannot compress what is sealed, and rows shrink severalfold.

import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { type Columns, fromColumns, type Json, parseJson, type WrittenOnce } from '@bx/contract';

const MAX_DEPTH = 200;
const FASTEST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

export function packRows(rowsOrColumns: WrittenOnce): Buffer {
  return zstdCompressSync(rowsOrColumns.text, FASTEST);
}

export function unpackRows(packed: Buffer): Json[] {
  const stored = parseJson(zstdDecompressSync(packed).toString(), MAX_DEPTH) as Json[] | Columns;
  return Array.isArray(stored) ? stored : fromColumns(stored);
}
