// A chunk of rows as bytes. Postgres cannot compress what is sealed, and rows shrink severalfold.

import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { type Json, parseJson, stringify } from '@bx/contract';

const MAX_DEPTH = 200;
const FASTEST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

export function packRows(rows: Json[]): Buffer {
  return zstdCompressSync(stringify(rows), FASTEST);
}

export function unpackRows(packed: Buffer): Json[] {
  return parseJson(zstdDecompressSync(packed).toString(), MAX_DEPTH) as Json[];
}
