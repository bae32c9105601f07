// Digests, in the forms that Node and the web give them. The host computes them.

import type { Host } from './bridge.js';
import { toBuffer } from './buffer.js';

type Data = Parameters<typeof toBuffer>[0];

interface Hash {
  update(data: Data, encoding?: string): Hash;
  digest(encoding?: string): string | Uint8Array;
}

export function createHashes(host: Host): object {
  function createHash(algorithm: string, key?: Data): Hash {
    const parts: string[] = [];
    const secret = key === undefined ? undefined : toBuffer(key).toString('base64');
    return {
      update(data, encoding) {
        parts.push(toBuffer(data, encoding).toString('base64'));
        return this;
      },
      digest(encoding) {
        const bytes = toBuffer(host.hash(String(algorithm), parts.join(' '), secret), 'base64');
        return encoding ? bytes.toString(encoding) : bytes;
      },
    };
  }

  async function digest(
    algorithm: string | { name: string },
    data: Data,
  ): Promise<ArrayBufferLike> {
    const name = typeof algorithm === 'string' ? algorithm : algorithm.name;
    const hash = createHash(name.replace('-', '')).update(await Promise.resolve(data));
    return (hash.digest() as Uint8Array).buffer;
  }

  return {
    createHash: (algorithm: string) => createHash(algorithm),
    createHmac: createHash,
    subtle: { digest },
  };
}
