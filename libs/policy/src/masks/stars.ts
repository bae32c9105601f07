export const REDACTED = '***';
/** In place of a whole text. Its stars keep it from being written back. */
export const WITHHELD = '[***] Withheld: this text holds masked data that cannot be picked out.';
const VISIBLE_CHARS = 4;
const SURROGATE = /[\ud800-\udfff]/;

/** A whole value, one in brackets within a text, or one in JSON that a text holds. */
const STARRED = /^\*{3}(.{4})?$|\[\*{3}(.{4})?\]|"\*{3}(.{4})?"/su;

export function partial(text: string): string {
  const characters = SURROGATE.test(text) ? [...text] : text;
  if (characters.length < 2 * VISIBLE_CHARS) return REDACTED;
  const tail = characters.slice(-VISIBLE_CHARS);
  return REDACTED + (typeof tail === 'string' ? tail : tail.join(''));
}

/** How a masked value stands inside a text. */
export function inText(masked: string): string {
  return isStars(masked) ? `[${masked}]` : masked;
}

export function outOfText(text: string): string {
  return text[0] === '[' && text.endsWith(']') && isStars(text.slice(1, -1))
    ? text.slice(1, -1)
    : text;
}

export function isStars(value: unknown): value is `***${string}` {
  return typeof value === 'string' && value[0] === '*' && /^\*{3}(.{4})?$/su.test(value);
}

export function holdsStars(text: string): boolean {
  return STARRED.test(text);
}
