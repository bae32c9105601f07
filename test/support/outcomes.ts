import { expect } from '@jest/globals';
import type { Stack } from './stack.js';

export const denied = (text: string) => expect.stringMatching(new RegExp(`^denied: .*${text}`));

/** Makes each call, such as `get_order(id=2)`, in one cell. A failure gives `code: message`. */
export async function expectOutcomes(
  stack: Stack,
  subject: string,
  connector: string,
  expected: object,
) {
  const calls = Object.keys(expected);
  const { value, error } = await (
    await stack.session(subject, 'helper')
  ).exec(`
def attempt(call):
    try: return call()
    except bx.Error as e: return f"{e.code}: {e}"
[${calls.map((call) => `attempt(lambda: bx.${connector}.${call})`).join(', ')}]`);
  expect(error).toBeUndefined();
  const outcomes = calls.map((call, place) => [call, (value as unknown[])[place]]);
  expect(Object.fromEntries(outcomes)).toEqual(expected);
}
