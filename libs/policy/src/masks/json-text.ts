import { type Json, parseJson } from '@bx/json';

export const MAY_BE_JSON = /^\s*[[{"]/;

/** The list, object or string that a text holds, if it is JSON and not too deep to be read. */
export function jsonIn(text: string): Json | undefined {
  try {
    return MAY_BE_JSON.test(text) ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}
