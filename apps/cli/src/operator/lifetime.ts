import { messageOf } from '@bx/contract';
import type { Service } from '@bx/runtime';

/** Everything that a command has started. It is stopped in the reverse order, come what may. */
export class Lifetime {
  /** Resolves on SIGINT, SIGTERM or SIGHUP. */
  readonly interrupted: Promise<void>;
  private readonly services: Service[] = [];
  private wasInterrupted = false;

  private constructor() {
    this.interrupted = new Promise((resolve) => {
      // The listeners stay: npm passes on the Ctrl-C that the terminal has already sent.
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
        process.on(signal, () => {
          this.wasInterrupted = true;
          resolve();
        });
      }
    });
  }

  static async run(work: (lifetime: Lifetime) => Promise<void>): Promise<void> {
    const lifetime = new Lifetime();
    try {
      await work(lifetime);
    } catch (error) {
      if (!lifetime.wasInterrupted) throw error;
    } finally {
      for (const service of lifetime.services.toReversed()) {
        await service.close().catch((error: unknown) => console.error(`bx: ${messageOf(error)}`));
      }
    }
  }

  async add<T extends Service>(starting: T | Promise<T>): Promise<T> {
    const service = await starting;
    this.services.push(service);
    if (this.wasInterrupted) throw new Error('Interrupted while starting');
    return service;
  }
}
