import type { BxClient } from '@bx/client';
import { timed } from './figures.js';

export const AGENT = 'analyst';

/** The cell's value as text, or else its error. */
export async function resultOf(
  bx: BxClient,
  sessionId: string,
  code: string,
): Promise<string | undefined> {
  const { valueText, error } = await bx.execute(sessionId, code);
  return error?.message ?? valueText;
}

export function timeCell(
  bx: BxClient,
  sessionId: string,
  code: string,
  expected: string,
): Promise<number> {
  return timed(expected, () => resultOf(bx, sessionId, code));
}

/** The time includes getting a sandbox. */
export async function timeFirstCell(bx: BxClient, code: string, expected: string): Promise<number> {
  const { id } = await bx.createSession(AGENT);
  const ms = await timeCell(bx, id, code, expected);
  await bx.endSession(id);
  return ms;
}
