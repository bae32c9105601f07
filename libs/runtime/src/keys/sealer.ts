import { createCipheriv, createDecipheriv, createHmac } from 'node:crypto';
import { constants, zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import { BxError, parseJson, stringify } from '@bx/contract';
import { type Keyring, MAX_JSON_DEPTH } from './keyring.js';

/** The first byte of a value, once it is opened. Postgres cannot compress what is sealed. */
const [AS_IT_IS, ZSTD] = [1, 2];
const COMPRESS_FROM_BYTES = 2000;
const FASTEST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

/** AES key wrap with padding (RFC 5649): authenticated encryption that needs no nonce. */
const WRAP = { cipher: 'id-aes256-wrap-pad', iv: Buffer.from('a65959a6', 'hex') };
const DISGUISE_FORMAT = '1';

/** Turns one tenant's values into what the database may hold of them, and back. */
export class Sealer {
  constructor(
    private readonly keyring: Keyring,
    /** Its secret never changes, so that what is looked up by its hash is found after a rotation. */
    private readonly lasting: Keyring,
    private readonly tenant: string,
  ) {}

  seal(place: string, value: unknown): Buffer {
    return this.sealBytes(place, Buffer.from(stringify(value)));
  }

  open<T>(place: string, sealed: Buffer): T {
    return parseJson(this.openBytes(place, sealed).toString(), MAX_JSON_DEPTH) as T;
  }

  sealBytes(place: string, plain: Buffer): Buffer {
    const packed =
      plain.length < COMPRESS_FROM_BYTES
        ? [Buffer.of(AS_IT_IS), plain]
        : [Buffer.of(ZSTD), zstdCompressSync(plain, FASTEST)];
    return this.keyring.seal(this.tenant, place, Buffer.concat(packed));
  }

  openBytes(place: string, sealed: Buffer): Buffer {
    const packed = this.keyring.open(this.tenant, place, sealed);
    return packed[0] === ZSTD ? zstdDecompressSync(packed.subarray(1)) : packed.subarray(1);
  }

  /** Encrypts equal texts equally, for a column that Postgres must compare and bx must read back. */
  disguise(text: string): string {
    const cipher = createCipheriv(WRAP.cipher, this.key('disguise 1'), WRAP.iv);
    // The format is inside, since the cipher takes no empty text.
    return cipher.update(DISGUISE_FORMAT + text, 'utf8').toString('base64url');
  }

  reveal(disguised: string): string {
    try {
      const decipher = createDecipheriv(WRAP.cipher, this.key('disguise 1'), WRAP.iv);
      return decipher.update(disguised, 'base64url').toString('utf8', DISGUISE_FORMAT.length);
    } catch (cause) {
      throw new BxError('data_damaged', 'Stored data was changed.', { cause });
    }
  }

  /** For a column that is only compared. Without the key, no guess can be checked against it. */
  hash(content: string | Buffer): string {
    return createHmac('sha256', this.key('hash 1')).update(content).digest('hex');
  }

  /** A key of this tenant that no rotation changes. */
  key(purpose: string): Buffer {
    return this.lasting.derive(this.tenant, purpose);
  }
}
