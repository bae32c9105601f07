// As much of Node's Buffer as turns text into bytes and back.

import { fromBase64, toBase64 } from '../../../sdk-stubs/javascript/file.js';

type Codec = [encode: (text: string) => Uint8Array, decode: (bytes: Uint8Array) => string];

const CODECS: Record<string, Codec> = {
  utf8: [(text) => new TextEncoder().encode(text), (bytes) => new TextDecoder().decode(bytes)],
  base64: [fromAnyBase64, toBase64],
  base64url: [
    fromAnyBase64,
    (bytes) => toBase64(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', ''),
  ],
  hex: [
    (text) => Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16)),
    (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(''),
  ],
  latin1: [
    (text) => Uint8Array.from(text.split(''), (char) => char.charCodeAt(0)),
    (bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''),
  ],
};

function fromAnyBase64(text: string): Uint8Array {
  return fromBase64(text.replaceAll('-', '+').replaceAll('_', '/'));
}

function codecOf(encoding = 'utf8'): Codec {
  const name = encoding
    .toLowerCase()
    .replace('-', '')
    .replace(/^(binary|ascii)$/, 'latin1');
  const codec = Object.hasOwn(CODECS, name) && CODECS[name];
  if (codec) return codec;
  throw new TypeError(`Unknown encoding: ${encoding}. Use ${Object.keys(CODECS).join(', ')}`);
}

class Buffer extends Uint8Array {
  override toString(encoding?: string, start?: number, end?: number): string {
    return codecOf(encoding)[1](this.subarray(start, end));
  }

  equals(other: Uint8Array): boolean {
    return this.length === other.length && this.every((byte, at) => byte === other[at]);
  }
}

function from(source: string | ArrayLike<number> | ArrayBuffer, encoding?: string): Buffer {
  const bytes = typeof source === 'string' ? codecOf(encoding)[0](source) : source;
  return new Buffer(bytes as ArrayLike<number>);
}

export const NodeBuffer = Object.assign(Buffer, {
  from,
  alloc: (size: number, fill = 0) => new Buffer(size).fill(fill),
  byteLength: (source: string, encoding?: string) => from(source, encoding).length,
  concat: (parts: Uint8Array[]) => new Buffer(parts.flatMap((part) => [...part])),
  isBuffer: (value: unknown) => value instanceof Buffer,
});
export { from as toBuffer };
