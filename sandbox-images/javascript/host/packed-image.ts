// An image as compressed bytes: how an idle session is held, and what a snapshot is.

import { promisify } from 'node:util';
import { constants, zstdCompress, zstdDecompress } from 'node:zlib';
import type { Image } from '../messages.js';

const LENGTH_BYTES = 4;
const CHUNK_BYTES = 256 * 1024;
const OPTIONS = {
  chunkSize: CHUNK_BYTES,
  params: { [constants.ZSTD_c_compressionLevel]: 1, [constants.ZSTD_c_checksumFlag]: 1 },
};

type Header = Omit<Image, 'heap'> & { heap: Omit<Image['heap'], 'memory'>; bytes: number };

export async function pack({ heap: { memory, ...heap }, ...rest }: Image): Promise<Buffer> {
  const header: Header = { ...rest, heap, bytes: memory.length };
  const text = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(text.length);
  return Buffer.concat([length, text, await promisify(zstdCompress)(memory, OPTIONS)]);
}

export async function unpack(packed: Buffer): Promise<Image> {
  const end = LENGTH_BYTES + packed.readUInt32BE();
  const { heap, bytes, ...rest } = JSON.parse(packed.toString('utf8', LENGTH_BYTES, end)) as Header;
  const memory = await promisify(zstdDecompress)(packed.subarray(end), { chunkSize: CHUNK_BYTES });
  if (memory.length !== bytes) throw new Error('The snapshot is incomplete.');
  return { ...rest, heap: { ...heap, memory } };
}
