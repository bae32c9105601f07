import type { BxClient } from '@bx/client';
import type { Solver } from './attempt.js';

const NOBODY = { error: 'Nobody is there to answer. Go by the goal as it stands.' };

/** An ordinary run of the agent. */
export function codeSolver(client: BxClient, agent: string): Solver {
  return async (goal) => {
    const { id } = await client.run({ agent, goal, dryRun: true }, { wait: false });
    let wasSentBack = false;
    for await (const event of client.events(id)) {
      wasSentBack ||= event.type === 'answer.returned';
      const requests = event.type === 'cell.waiting' ? (event.cell.requests ?? []) : [];
      // A later event lists those that are still open again, and a second answer is refused.
      await Promise.allSettled(requests.map((request) => client.answer(request.id, NOBODY)));
    }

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
