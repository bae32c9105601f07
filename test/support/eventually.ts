import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until the check gives something truthy. The deadline only keeps a failure from hanging. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + 90_000;
  for (let pauseMs = 10; Date.now() < deadline; pauseMs = Math.min(pauseMs * 1.3, 300)) {
    const value = await check();
    if (value) return value;
    await sleep(pauseMs);
  }
  throw new Error(`Never became true: ${check}`);
}
