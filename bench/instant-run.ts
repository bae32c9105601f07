import type { BxClient } from '@bx/client';
import { checked } from './figures.js';

/** Times the three cells as a run. The instant model's answer is what the last one gave. */
export async function timeRun(
  bx: BxClient,
  agent: string,
  supplier: string,
): Promise<{ ms: number; sessionId: string }> {
  const startedAt = performance.now();
  const goal = 'Which supplier has the most in recent pending orders?';
  const { answer, error, sessionId } = await bx.run({ agent, goal, dryRun: false });
  const result = answer?.includes(supplier) ? supplier : (error?.message ?? answer);
  return { ms: checked(performance.now() - startedAt, result, supplier), sessionId };
}
