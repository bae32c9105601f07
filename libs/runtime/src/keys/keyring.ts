import { createCipheriv, createDecipheriv, createHash, hkdfSync } from 'node:crypto';
import { BxError, parseJson, stringify } from '@bx/contract';
import { freshBytes } from './fresh-bytes.js';

/** Format 1: this byte, four that name the key, the nonce, the tag, then AES-256-GCM ciphertext. */
const FORMAT = 1;
const [HEADER_END, NONCE_END, TAG_END] = [5, 17, 33];
export const MAX_JSON_DEPTH = 200;

/**
 * Every key of the platform, each derived from BX_SECRET_KEY for one tenant and one purpose. During
 * a rotation there are other secrets too, which open what they sealed but seal nothing.
 */
export class Keyring {
  /** Names the secret, and reveals nothing of it. */
  readonly id: string;
  /** This keyring, then one for each other secret. */
  readonly all: Keyring[];
  private readonly derived = new Map<string, Buffer>();
  private readonly headers = new Map<string, Buffer>();

  constructor(
    private readonly secretKey: string,
    otherSecretKeys: string[] = [],
  ) {
    this.id = this.derive('', 'keyring id 1').toString('hex', 0, 8);
    const others = [...new Set(otherSecretKeys)].filter((other) => other !== secretKey);
    this.all = [this, ...others.map((other) => new Keyring(other))];
  }

  /** For values that must not change under a session: its own keyring, until that is retired. */
  pinnedTo(id: string | null): Keyring {
    return this.all.find((keyring) => keyring.id === id) ?? this;
  }

  /** How everything that this keyring seals for the tenant begins. */
  headerFor(tenant: string): Buffer {
    return this.sealingKey(tenant).header;
  }

  derive(tenant: string, purpose: string): Buffer {
    const name = `${purpose}\n${tenant}`;
    let key = this.derived.get(name);
    if (!key) {
      key = Buffer.from(hkdfSync('sha256', this.secretKey, tenant, `bx ${purpose}`, 32));
      this.derived.set(name, key);
    }
    return key;
  }

  /** `place` says where the bytes belong, so that they cannot be moved elsewhere unnoticed. */
  seal(tenant: string, place: string, plain: Buffer): Buffer {
    const { key, header } = this.sealingKey(tenant);
    const nonce = freshBytes(NONCE_END - HEADER_END);
    const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(place));
    const body = [cipher.update(plain), cipher.final()];
    return Buffer.concat([header, nonce, cipher.getAuthTag(), ...body]);
  }

  open(tenant: string, place: string, sealed: Buffer): Buffer {
    const header = sealed.subarray(0, HEADER_END);
    const key = this.all
      .values()
      .map((keyring) => keyring.sealingKey(tenant))
      .find((candidate) => candidate.header.equals(header))?.key;
    if (!key) {
      const message =
        'Stored data was sealed with another BX_SECRET_KEY, which is not in BX_OTHER_SECRET_KEYS, or by a newer bx.';
      throw new BxError('wrong_key', message);
    }
    try {
      const nonce = sealed.subarray(HEADER_END, NONCE_END);
      const decipher = createDecipheriv('aes-256-gcm', key, nonce, {
        authTagLength: TAG_END - NONCE_END,
      });
      decipher.setAAD(Buffer.from(place)).setAuthTag(sealed.subarray(NONCE_END, TAG_END));
      const plain = decipher.update(sealed.subarray(TAG_END));
      decipher.final();
      return plain;
    } catch (cause) {
      throw new BxError('data_damaged', `Stored data (${place}) was changed or moved.`, { cause });
    }
  }

  sealJson(tenant: string, place: string, value: unknown): Buffer {
    return this.seal(tenant, place, Buffer.from(stringify(value)));
  }

  openJson<T>(tenant: string, place: string, sealed: Buffer): T {
    return parseJson(this.open(tenant, place, sealed).toString(), MAX_JSON_DEPTH) as T;
  }

  private sealingKey(tenant: string): { key: Buffer; header: Buffer } {
    const key = this.derive(tenant, 'sealing 1');
    let header = this.headers.get(tenant);
    if (!header) {
      const keyId = createHash('sha256').update(key).digest();
      header = Buffer.concat([Buffer.of(FORMAT), keyId], HEADER_END);
      this.headers.set(tenant, header);
    }
    return { key, header };
  }
}
