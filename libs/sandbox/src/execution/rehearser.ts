import { BxError, cutText, type OutputStream, type RehearsedOutput } from '@bx/contract';
import { type LiveConfig, loggable, type Logger, type ProxyControl } from '@bx/runtime';
import type { Execution } from '../sandbox.js';
import type { Rehearse } from './cell-follower.js';
import type { HostedSession } from './hosted-session.js';
import { spareBytes } from './memory-room.js';
import { Interrupted, type ProxiedRun, runWithProxy } from './proxied-run.js';
import type { SessionState } from './session-state.js';

/** For each part of the output. All four must fit in one message to the proxy, however they are escaped. */
const MAX_SHOWN_CHARS = 40_000;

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
      if (spareBytes(this.config.current) < 0) return { isComplete: false };
      const copy: HostedSession = { tenant, id, notices: [] };
      const run = {
        binding: { ...real.binding, rehearses },
        limits: real.limits,
        place: real.place,
        signal: AbortSignal.any([stop, AbortSignal.timeout(limitMs)]),
      };
      // A rehearsal that is stopped has no result, so its output is collected as it comes.
      const printed = { stdout: '', stderr: '' };
      const onOutput = (stream: OutputStream, text: string): void => void (printed[stream] += text);
      try {
        const restored = await this.state.sandboxAt(copy, parentId, run);
        const ran = await this.state.runFaithfully(copy, restored, parentId, run, (sandbox) => {
          printed.stdout = printed.stderr = '';
          return runWithProxy(this.proxy, sandbox, {
            ...run,
            cell: { ...real.cell, clock, onOutput },
          });
        });
        return { isComplete: !ran.error, output: outputOf(run.signal.aborted ? printed : ran) };
      } catch (error) {
        const isForeseen = error instanceof Interrupted || error instanceof BxError;
        if (!isForeseen) this.log.warn(loggable(error), 'A rehearsal failed');
        return { isComplete: false, output: outputOf(printed) };
      } finally {
        await this.state.dropSandbox(copy);
      }
    };
  }
}

function outputOf({
  stdout,
  stderr,
  valueText,
  error,
}: Pick<Execution, 'stdout' | 'stderr' | 'valueText' | 'error'>): RehearsedOutput {
  const cut = (text: string): string => cutText(text, MAX_SHOWN_CHARS);
  return {
    stdout: cut(stdout),
    stderr: cut(stderr),
    valueText: valueText && cut(valueText),
    error: error && cut(`${error.code}: ${error.message}`),
  };
}
