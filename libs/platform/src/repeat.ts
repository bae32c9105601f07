import { type Logger, loggable } from './logger.js';

/**
 * Runs a background task every `ms`, never overlapping. A failure is logged when it first appears,
 * not on every try. Returns a function that stops the task and waits for it.
 */
export function repeat(
  name: string,
  ms: number,
  log: Logger,
  task: () => Promise<void>,
): () => Promise<void> {
  let running: Promise<void> | undefined;
  let failing = false;

  const timer = setInterval(() => {
    running ??= task()
      .then(() => void (failing = false))
      .catch((error: unknown) => {
        if (!failing) log.warn(loggable(error), `${name} failed, and will be tried again`);
        failing = true;
      })
      .finally(() => (running = undefined));
  }, ms);

  return async () => {
    clearInterval(timer);
    await running;
  };
}
