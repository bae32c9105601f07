import type { Socket } from 'node:net';

const LENGTH_BYTES = 4;

/** Reads a snapshot from the worker. Each chunk follows its length, and an empty one ends it. */
export async function receiveSnapshot(socket: Socket): Promise<Buffer> {
  const parts: Buffer[] = [];
  let unread = Buffer.alloc(0);
  let remaining = 0;

  for await (const data of socket.iterator({ destroyOnReturn: false })) {
    unread = Buffer.concat([unread, data as Buffer]);
    while (unread.length >= (remaining > 0 ? 1 : LENGTH_BYTES)) {
      const taken = remaining > 0 ? Math.min(remaining, unread.length) : LENGTH_BYTES;
      if (remaining > 0) {
        parts.push(unread.subarray(0, taken));
        remaining -= taken;
      } else {
        remaining = unread.readUInt32BE();
        if (remaining === 0) return Buffer.concat(parts);
      }
      unread = unread.subarray(taken);
    }
  }
  throw new Error('The snapshot ended early.');
}
