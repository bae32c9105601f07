export const REDACTED = '***';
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

export function isStars(value: unknown): value is `***${string}` {
  return typeof value === 'string' && /^\*{3}(.{4})?$/su.test(value);
}

export function holdsStars(text: string): boolean {
  return STARRED.test(text);
}
