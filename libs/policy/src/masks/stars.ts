export const REDACTED = '***';
const VISIBLE_CHARS = 4;

/** A whole value, one in brackets within a text, or one in JSON that a text holds. */
const STARRED = /^\*{3}(.{4})?$|\[\*{3}(.{4})?\]|"\*{3}(.{4})?"/su;

export function partial(text: string): string {
  const characters = [...text];
  const isLongEnough = characters.length >= 2 * VISIBLE_CHARS;
  return REDACTED + (isLongEnough ? characters.slice(-VISIBLE_CHARS).join('') : '');
}

export function isStars(value: unknown): value is `***${string}` {
  return typeof value === 'string' && /^\*{3}(.{4})?$/su.test(value);
}

export function holdsStars(text: string): boolean {
  return STARRED.test(text);
}
