import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until the check gives something truthy. The deadline only keeps a failure from hanging. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + 90_000;
  while (Date.now() < deadline) {
    const value = await check();
    if (value) return value;
    await sleep(25);
  }
  throw new Error(`Never became true: ${check}`);
}
