import { hash, randomBytes } from 'node:crypto';
import { BxError, isJsonObject, type Json, scalarText } from '@bx/contract';
import type { TableViews } from '@bx/plugin';
import { JSON_VALUE, type SqlType, TEXT } from '../sql-types.js';
import type { Cipher, StoredColumn } from './dialect.js';

export const SEAL_PREFIX = 'bxsealed';
export const CHECK_CHARS = 24;
const HEADER_CHARS = 4;
const SEALED = new RegExp(
  `${SEAL_PREFIX}([0-9a-f]{${HEADER_CHARS}})([0-9a-f]{${CHECK_CHARS}})((?:[0-9a-f]{32})+)z`,
  'g',
);

/** Values that compare equal when sealed. They become tokens of a family, or are masked as a field. */
interface Group {
  family?: string;
  field?: string;
  type: SqlType;
}

/**
 * Carries values that only the proxy can mask through a query. A token is a hash under a key that
 * the database must not have. So the database encrypts the value under a key for this query alone,
 * the query groups and joins on that, and the proxy decrypts and masks what comes out.
 */
export class Seal {
  private readonly key = randomBytes(32).toString('hex');
  private readonly groups: Group[] = [];

  constructor(
    private readonly cipher: Cipher,
    private readonly views: TableViews,
  ) {}

  get setUp(): string | undefined {
    return this.groups.length > 0 ? this.cipher.setUp(this.key) : undefined;
  }

  ofToken(text: string, { sqlType }: StoredColumn, family: string): string {
    const isSame = (one: Group): boolean => one.family === family && one.type.name === sqlType.name;
    return this.sql(text, isSame, { family, type: sqlType });
  }

  ofSuspect(text: string, { name, holds }: StoredColumn): string {
    const group =
      holds === 'json' ? { field: name, type: JSON_VALUE } : { field: 'text', type: TEXT };
    const isSame = ({ field, type }: Group): boolean =>
      field === group.field && type === group.type;
    return this.sql(text, isSame, group);
  }

  /** A token in the query becomes what its value is sealed as, so the two are equal. */
  forTokensIn(sql: string): string {
    const text = this.views.tokens.reduce((result, { token, family, value }) => {
      const place = this.groups.findIndex((one) => one.family === family);
      return place < 0 ? result : result.replaceAll(token, this.sealed(place, scalarText(value)));
    }, sql);
    // Sent as it is, it would match nothing, and that would look like an answer.
    const stray = this.views.tokenIn(text);
    if (!stray) return text;
    const message = `${stray} is not a token of a column that the query reads. Read its record again.`;
    throw new BxError('invalid_arguments', message);
  }

  opening(read: (text: string) => Json): (text: string) => Json {
    if (this.groups.length === 0) return read;
    return (text) => (text.includes(SEAL_PREFIX) ? this.openAll(read(text)) : read(text));
  }

  private sql(text: string, isSame: (group: Group) => boolean, group: Group): string {
    const known = this.groups.findIndex(isSame);
    const place = known < 0 ? this.groups.push(group) - 1 : known;
    return this.cipher.sql(text, this.key, headerOf(place));
  }

  private sealed(place: number, plain: string): string {
    const header = headerOf(place);
    const check = this.checkOf(header, plain);
    const body = this.cipher.encrypt(Buffer.from(plain), this.key + check);
    return `${SEAL_PREFIX}${header}${check}${body.toString('hex')}z`;
  }

  private checkOf(header: string, plain: string): string {
    return hash('sha256', this.key + header + plain).slice(0, CHECK_CHARS);
  }

  private openAll(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.openAll(item));
    if (isJsonObject(value)) {
      const entries = Object.entries(value).map(([key, item]): [string, Json] => [
        scalarText(this.openAll(key)),
        this.openAll(item),
      ]);
      return Object.fromEntries(entries);
    }
    if (typeof value !== 'string') return value;
    const [first] = value.matchAll(SEALED);
    if (first?.[0] === value) return this.open(first);
    return value.replace(SEALED, (...match: string[]) => scalarText(this.open(match)));
  }

  /** The check also covers the header, so a query cannot pass a value off as another column's. */
  private open([, header = '', check = '', body = '']: string[]): Json {
    const group = this.groups[parseInt(header, 16)];
    const plain = this.cipher.decrypt(Buffer.from(body, 'hex'), this.key + check).toString();
    if (!group || this.checkOf(header, plain) !== check) return this.views.stars.redacted;
    const { family, field = '', type } = group;
    const value = type.read(plain);
    return family === undefined
      ? this.views.mask(field, value)
      : this.views.tokenFor(value, family);
  }
}

function headerOf(place: number): string {
  return place.toString(16).padStart(HEADER_CHARS, '0');
}
