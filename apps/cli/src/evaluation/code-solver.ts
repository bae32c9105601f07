import type { BxClient } from '@bx/client';
import type { Solver } from './attempt.js';

/** An ordinary run of the agent. */
export function codeSolver(client: BxClient, agent: string): Solver {
  return async (goal) => {
    const { id } = await client.run({ agent, goal, dryRun: true }, { wait: false });
    let wasSentBack = false;
    for await (const { type } of client.events(id)) wasSentBack ||= type === 'answer.returned';

    const { answer, error, cells, steps, usage, sessionId } = await client.getRun(id);
    await client.endSession(sessionId);
    return {
      answer,
      error: error?.code,
      repaired: wasSentBack || cells.some((cell) => cell.error),
      turns: steps,
      usage,
      sessionId,
      runId: id,
    };
  };
}
