import { type Json, parseJson } from '@bx/contract';

const [SPACE, QUOTE, BRACKET, BRACE] = [...' "[{'].map((character) => character.charCodeAt(0));

export function mayBeJson(text: string): boolean {
  const first = text.charCodeAt(0);
  if (first === BRACE || first === BRACKET || first === QUOTE) return true;
  return first <= (SPACE as number) && /^\s*[[{"]/.test(text);
}

/** The list, object or string that a text holds, if it is JSON and not too deep to be read. */
export function jsonIn(text: string): Json | undefined {
  try {
    return mayBeJson(text) ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}
