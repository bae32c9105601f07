import { isDeepStrictEqual } from 'node:util';
import type { ConfigRecorder } from '@bx/audit';
import {
  attemptEach,
  isOutage,
  type LiveConfig,
  loggable,
  type Logger,
  repeat,
  type Service,
} from '@bx/runtime';
import type { ConfigFile } from './config-file.js';

const POLL_MS = 500;

/** Puts a changed bx.yaml in force, or records that it was refused. */
export class ConfigWatcher {
  private loadedVersion: string;
  private lastSeenVersion: string;
  /** The tenants whose audit log still lacks the last refusal. */
  private unrecorded = new Set<string>();

  constructor(
    private readonly file: ConfigFile,
    private readonly config: LiveConfig,
    private readonly recorder: ConfigRecorder,
    private readonly log: Logger,
  ) {
    this.loadedVersion = this.lastSeenVersion = file.initialVersion;
  }

  /** Polls, because a watch is lost when an editor or Kubernetes replaces the file. */
  start(): Service {
    return { close: repeat('Reloading', POLL_MS, this.log, () => this.look()) };
  }

  private async look(): Promise<void> {
    const version = this.file.version();
    // Half a file may be valid and lack its masks, so it must have stood still for one look.
    const isSettled = version === this.lastSeenVersion;
    this.lastSeenVersion = version;
    if (isSettled && version !== this.loadedVersion) {
      const running = this.config.current;
      await this.reload().catch((error: unknown) => {
        // A config that is in force, but not yet stored for every tenant, is loaded again too.
        if (isOutage(error) || this.config.current !== running) throw error;
        this.refuse(error);
      });
      this.loadedVersion = version;
    }
    await this.recordRefusals();
  }

  private async reload(): Promise<void> {
    const next = this.file.load();
    const running = this.config.current;
    await this.config.change(next, () => this.recorder.record(next, running));
    this.log.warn('The config was reloaded');

    for (const name of ['driver', 'concurrency', 'libraries'] as const) {
      if (String(next.sandbox[name]) !== String(this.file.initial.sandbox[name])) {
        this.log.warn(`sandbox.${name} changes only when a worker restarts`);
      }
    }
    if (!isDeepStrictEqual(next.blobs, this.file.initial.blobs))
      this.log.warn('blobs changes only when each role restarts');
  }

  /** The cause may be in another tenant's section, so only the operator's log has it. */
  private refuse(error: unknown): void {
    this.log.error(loggable(error), 'The changed config was refused, and the last good one stays');
    this.unrecorded = new Set(this.config.current.tenants.keys());
  }

  private recordRefusals(): Promise<void> {
    return attemptEach(
      this.unrecorded,
      (tenant) => ({ tenant }),
      async (tenant) => {
        await this.recorder.recordRefusal(tenant);
        this.unrecorded.delete(tenant);
      },
    );
  }
}
