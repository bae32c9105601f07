import { createCipheriv, createDecipheriv, createHash, hkdfSync, randomBytes } from 'node:crypto';
import { BxError } from '@bx/errors';
import { parseJson, stringify } from '@bx/json';

/** Format 1: this byte, four that name the key, the nonce, the tag, then AES-256-GCM ciphertext. */
const FORMAT = 1;
const [HEADER_END, NONCE_END, TAG_END] = [5, 17, 33];
const MAX_JSON_DEPTH = 200;

/** Every key of the platform, each derived from BX_SECRET_KEY for one tenant and one purpose. */
export class Keyring {
  private readonly derived = new Map<string, Buffer>();

  constructor(private readonly secretKey: string) {}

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
    const nonce = randomBytes(NONCE_END - HEADER_END);
    const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(place));
    const body = [cipher.update(plain), cipher.final()];
    return Buffer.concat([header, nonce, cipher.getAuthTag(), ...body]);
  }

  open(tenant: string, place: string, sealed: Buffer): Buffer {
    const { key, header } = this.sealingKey(tenant);
    if (!sealed.subarray(0, HEADER_END).equals(header)) {
      const message = 'Stored data was sealed with another BX_SECRET_KEY, or by a newer bx.';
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
    const keyId = createHash('sha256')
      .update(key)
      .digest()
      .subarray(0, HEADER_END - 1);
    return { key, header: Buffer.concat([Buffer.of(FORMAT), keyId]) };
  }
}
