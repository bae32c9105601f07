import { isJsonObject, type Json, scalarText } from '@bx/contract';

const HIDDEN = '[credential]';
/** A shorter value could be anybody's data, so it is hidden only under its own name. */
export const MIN_SECRET_CHARS = 8;

export interface Secret {
  value: string;
  /** The header or variable that carries it. */
  name?: string;
}

/** Takes the host's secrets out of an answer. Some systems echo the request, above all in errors. */
export class SecretFilter {
  private readonly spellings: string[];
  private readonly short: Secret[];

  constructor(secrets: Secret[]) {
    this.short = secrets.filter(
      ({ value, name }) => name && value && value.length < MIN_SECRET_CHARS,
    );
    const spellings = secrets
      .filter(({ value }) => value.length >= MIN_SECRET_CHARS)
      .flatMap(({ value }) => [
        value,
        JSON.stringify(value).slice(1, -1),
        encodeURIComponent(value.toWellFormed()),
        new URLSearchParams({ '': value }).toString().slice(1),
      ]);
    this.spellings = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  }

  /** `source` is the text that the value was parsed from. Most need no closer look. */
  hide(value: Json, source?: string): Json {
    const isClean =
      source !== undefined &&
      !(this.spellings.length > 0 && source.includes('\\')) &&
      !this.spellings.some((secret) => source.includes(secret)) &&
      !this.short.some((secret) => source.includes(secret.value));
    return isClean ? value : this.clean(value);
  }

  hideInText(text: string): string {
    return this.spellings.reduce((result, secret) => result.replaceAll(secret, HIDDEN), text);
  }

  isIn(bytes: Buffer): boolean {
    return this.spellings.some((secret) => bytes.includes(secret));
  }

  private clean(value: Json): Json {
    if (typeof value === 'string') return this.hideInText(value);
    if (Array.isArray(value)) return value.map((item) => this.clean(item));
    if (!isJsonObject(value)) return this.spellings.includes(scalarText(value)) ? HIDDEN : value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        this.hideInText(key),
        this.isShortSecret(key, item) ? HIDDEN : this.clean(item),
      ]),
    );
  }

  private isShortSecret(key: string, item: Json): boolean {
    return this.short.some(
      ({ name, value }) => item === value && key.toLowerCase() === name?.toLowerCase(),
    );
  }
}
