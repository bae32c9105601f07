import { statSync } from 'node:fs';
import { type Config, loadConfig, type ModelConfig, type Role, ROLES } from '@bx/config';
import { attemptEach, isOutage, loggable, repeat } from '@bx/runtime';
import { ConfigRecorder } from './config-recorder.js';
import type { Platform, Service } from './platform.js';

const POLL_MS = 500;

/** bx.yaml as one process reads it. */
export class ConfigFile {
  readonly initial: Config;
  private loadedVersion: string;
  private lastSeenVersion: string;
  /** The tenants whose audit log still lacks the last refusal. */
  private unrecorded = new Set<string>();
  private defaultModel: ModelConfig | undefined;

  constructor(
    private readonly path: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly roles: readonly Role[] = ROLES,
    private readonly dataDir?: string,
  ) {
    this.loadedVersion = this.lastSeenVersion = this.version();
    this.initial = loadConfig(path, env, roles, dataDir);
  }

  /** Takes the place of the file's default model, now and after each reload. */
  useDefaultModel(model: ModelConfig): void {
    this.defaultModel = model;
    this.initial.models.set('default', model);
  }

  /** Records what has changed since bx last ran. No role may start before this has succeeded. */
  recordInitial({ db, audit }: Platform): Promise<void> {
    return new ConfigRecorder(db, audit, this.roles).record(this.initial);
  }

  /** Polls, because a watch is lost when an editor or Kubernetes replaces the file. */
  watchFor(platform: Platform): Service {
    return { close: repeat('Reloading', POLL_MS, platform.log, () => this.look(platform)) };
  }

  private async look(platform: Platform): Promise<void> {
    const version = this.version();
    // Half a file may be valid and lack its masks, so it must have stood still for one look.
    const isSettled = version === this.lastSeenVersion;
    this.lastSeenVersion = version;
    if (isSettled && version !== this.loadedVersion) {
      const running = platform.config;
      await this.reload(platform).catch((error: unknown) => {
        // A config that is in force, but not yet stored for every tenant, is loaded again too.
        if (isOutage(error) || platform.config !== running) throw error;
        this.refuse(platform, error);
      });
      this.loadedVersion = version;
    }
    await this.recordRefusals(platform);
  }

  private async reload(platform: Platform): Promise<void> {
    const { config, db, audit, log } = platform;
    const next = loadConfig(this.path, this.env, this.roles, this.dataDir);
    if (this.defaultModel) next.models.set('default', this.defaultModel);
    const recorder = new ConfigRecorder(db, audit, this.roles);
    await platform.changeConfig(next, () => recorder.record(next, config));
    log.warn('The config was reloaded');

    const { driver, concurrency } = this.initial.sandbox;
    if (next.sandbox.driver !== driver || next.sandbox.concurrency !== concurrency) {
      log.warn('sandbox.driver and sandbox.concurrency change only when a worker restarts');
    }
  }

  /** The cause may be in another tenant's section, so only the operator's log has it. */
  private refuse({ config, log }: Platform, error: unknown): void {
    log.error(loggable(error), 'The changed config was refused, and the last good one stays');
    this.unrecorded = new Set(config.tenants.keys());
  }

  private recordRefusals({ audit }: Platform): Promise<void> {
    const entry = { kind: 'config.refused', detail: { by: this.roles } } as const;
    return attemptEach(
      this.unrecorded,
      (tenant) => ({ tenant }),
      async (tenant) => {
        await audit.append({ tenant, subject: 'bx' }, entry);
        this.unrecorded.delete(tenant);
      },
    );
  }

  private version(): string {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'absent';
  }
}
