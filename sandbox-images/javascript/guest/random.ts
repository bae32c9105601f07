// Randomness that follows from the cell's seed, so that a replay draws the same.

import type { Host } from './bridge.js';
import { NodeBuffer } from './buffer.js';

/** Of the generator sfc32. Empty until the cell first draws. */
let state: number[] = [];

export function forgetRandomState(): void {
  state = [];
}

export function createRandom(host: Host): { random: () => number; crypto: object } {
  function nextWord(): number {
    if (state.length === 0) state = groupsOf(host.random(), 8);
    const [a = 0, b = 0, c = 0, counter = 0] = state;
    const word = (a + b + counter) | 0;
    const rotated = (c << 21) | (c >>> 11);
    state = [b ^ (b >>> 9), (c + (c << 3)) | 0, (rotated + word) | 0, (counter + 1) | 0];
    return word >>> 0;
  }

  function randomUUID(): string {
    const variant = '89ab'[nextWord() % 4] ?? '8';
    return host.random().replace(/(.{8})(.{4}).(.{3}).(.{3})/, `$1-$2-4$3-${variant}$4-`);
  }

  function getRandomValues(view: ArrayBufferView): ArrayBufferView {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    for (let at = 0; at < bytes.length; at += 16) {
      bytes.set(groupsOf(host.random(), 2).slice(0, bytes.length - at), at);
    }
    return view;
  }

  return {
    random: () => ((nextWord() >>> 5) * 2 ** 26 + (nextWord() >>> 6)) / 2 ** 53,
    crypto: {
      ...{ randomUUID, getRandomValues },
      randomBytes: (size: number) => getRandomValues(NodeBuffer.alloc(size)),
    },
  };
}

function groupsOf(hex: string, digits: number): number[] {
  return Array.from({ length: hex.length / digits }, (_unused, index) =>
    parseInt(hex.slice(index * digits, (index + 1) * digits), 16),
  );
}
