import { BxError } from '@bx/contract';
import { type LiveConfig, loggable, type Logger, type ProxyControl } from '@bx/runtime';
import type { Rehearse } from './cell-follower.js';
import type { HostedSession } from './hosted-session.js';
import { Interrupted, type ProxiedRun, runWithProxy } from './proxied-run.js';
import { isShortOfMemory } from './resting-cells.js';
import type { SessionState } from './session-state.js';

/**
 * Runs a waiting cell again in a sandbox of its own, which is then thrown away. The copy is made
 * as after a crash, by restore and replay, so it is the same for each language and driver.
 */
export class Rehearser {
  constructor(
    private readonly config: LiveConfig,
    private readonly log: Logger,
    private readonly proxy: ProxyControl,
    private readonly state: SessionState,
  ) {}

  /** `parentId` is the state on which the real cell runs. */
  of({ tenant, id }: HostedSession, parentId: string | null, real: ProxiedRun): Rehearse {
    return async (rehearses, { clock, limitMs }, stop) => {
      if (isShortOfMemory(this.config.current)) return false;
      const copy: HostedSession = { tenant, id, notices: [] };
      const run = {
        binding: { ...real.binding, rehearses },
        limits: real.limits,
        place: real.place,
        signal: AbortSignal.any([stop, AbortSignal.timeout(limitMs)]),
      };
      try {
        const restored = await this.state.sandboxAt(copy, parentId, run);
        const { error } = await this.state.runFaithfully(copy, restored, parentId, run, (sandbox) =>
          runWithProxy(this.proxy, sandbox, { ...run, cell: { ...real.cell, clock } }),
        );
        return !error;
      } catch (error) {
        const isForeseen = error instanceof Interrupted || error instanceof BxError;
        if (!isForeseen) this.log.warn(loggable(error), 'A rehearsal failed');
        return false;
      } finally {
        await this.state.dropSandbox(copy);
      }
    };
  }
}
