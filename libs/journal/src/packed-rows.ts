// A chunk of rows as bytes. Postgres cannot compress what is sealed, and rows shrink severalfold.

import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { type Json, parseJson, stringify } from '@bx/contract';

const MAX_DEPTH = 200;
const FASTEST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

export function packRows(rows: Json[]): Buffer {
  return zstdCompressSync(stringify(rows), FASTEST);
}

/** Format 1 is plain JSON. Format 2 is a zstd frame of it, which never starts with a bracket. */
export function unpackRows(packed: Buffer): Json[] {
  const isPlain = packed.toString('latin1', 0, 1) === '[';
  const text = (isPlain ? packed : zstdDecompressSync(packed)).toString();
  return parseJson(text, MAX_DEPTH) as Json[];
}
