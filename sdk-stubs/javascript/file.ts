// TypeScript's library may not describe these yet. QuickJS has them.
type Bytes = Uint8Array & { toBase64(): string };
const bytesOf = Uint8Array as unknown as { fromBase64(text: string): Uint8Array };

export interface WireFile {
  name: string;
  mediaType: string;
  base64: string;
}

export function fromBase64(text: string): Uint8Array {
  return bytesOf.fromBase64(text);
}

export function toBase64(bytes: Uint8Array): string {
  return (bytes as Bytes).toBase64();
}

/** A file that an operation returned, or one to pass to an operation. */
export class BxFile {
  readonly bytes: Uint8Array;

  constructor(
    content: string | Uint8Array,
    readonly name: string,
    readonly mediaType = 'application/octet-stream',
  ) {
    this.bytes = typeof content === 'string' ? new TextEncoder().encode(content) : content;
  }

  static fromWire({ name, mediaType, base64 }: WireFile): BxFile {
    return new BxFile(fromBase64(base64), name, mediaType);
  }

  text(): string {
    return new TextDecoder().decode(this.bytes);
  }

  toWire(): WireFile {
    const { name, mediaType } = this;
    return { name, mediaType, base64: toBase64(this.bytes) };
  }

  toJSON(): object {
    return { name: this.name, mediaType: this.mediaType, size: this.bytes.length };
  }
}
