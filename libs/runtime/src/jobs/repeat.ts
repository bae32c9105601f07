import type { Logger } from '../logging/logger.js';
import { Task } from './task.js';

/** Stops a background task, and waits for it. */
type Stop = () => Promise<void>;

/** For what each process must do for itself, such as a heartbeat. Shared work belongs in `JOBS`. */
export function repeat(name: string, ms: number, log: Logger, work: () => Promise<void>): Stop {
  const task = new Task(name, log, work);
  const timer = setInterval(() => void task.start(), ms);
  return async () => {
    clearInterval(timer);
    await task.running;
  };
}
