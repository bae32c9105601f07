import { messageOf } from '@bx/contract';

export interface Tally {
  times: number[];
  errors: string[];
}

/** Each caller starts its next piece of work as soon as the last has ended, until told to stop. */
export async function keepBusy(
  callers: (() => Promise<number>)[],
  stop: AbortSignal,
): Promise<Tally> {
  const tally: Tally = { times: [], errors: [] };
  const loops = callers.map(async (work) => {
    while (!stop.aborted) {
      await work().then(
        (ms) => tally.times.push(ms),
        (error: unknown) => tally.errors.push(messageOf(error)),
      );
    }
  });
  await Promise.all(loops);
  for (const message of new Set(tally.errors)) console.error(message);
  return tally;
}
