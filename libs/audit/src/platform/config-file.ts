import { statSync } from 'node:fs';
import { type Config, loadConfig, type ModelConfig, type Role, ROLES } from '@bx/config';
import { attemptEach, isOutage, loggable, repeat } from '@bx/runtime';
import { changesBetween } from './config-changes.js';
import type { Platform, Service } from './platform.js';

const POLL_MS = 500;

/** bx.yaml as one process reads it. */
export class ConfigFile {
  readonly initial: Config;
  private loadedVersion: string;
  private lastSeenVersion: string;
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

  /** Polls, because a watch is lost when an editor or Kubernetes replaces the file. */
  watchFor(platform: Platform): Service {
    return { close: repeat('Reloading', POLL_MS, platform.log, () => this.look(platform)) };
  }

  private async look(platform: Platform): Promise<void> {
    const version = this.version();
    // Half a file may be valid and lack its masks, so it must have stood still for one look.
    const isSettled = version === this.lastSeenVersion;
    this.lastSeenVersion = version;
    if (!isSettled || version === this.loadedVersion) return;

    try {
      await this.reload(platform);
    } catch (error) {
      if (isOutage(error)) throw error;
      await this.refuse(platform, error).catch((cause: unknown) => {
        // Another try would record the refusal twice for the tenants that have it.
        if (!isOutage((cause as Error).cause)) this.loadedVersion = version;
        throw cause;
      });
    }
    this.loadedVersion = version;
  }

  private async reload(platform: Platform): Promise<void> {
    const { config, audit, log } = platform;
    const next = loadConfig(this.path, this.env, this.roles, this.dataDir);
    if (this.defaultModel) next.models.set('default', this.defaultModel);
    await platform.changeConfig(next, async () => {
      for (const [tenant, { changed, texts }] of changesBetween(config, next)) {
        await audit.append(
          { tenant, subject: 'bx' },
          { kind: 'config.changed', detail: { by: this.roles, changed }, payload: texts },
        );
      }
    });
    log.warn('The config was reloaded');

    const { driver, concurrency } = this.initial.sandbox;
    if (next.sandbox.driver !== driver || next.sandbox.concurrency !== concurrency) {
      log.warn('sandbox.driver and sandbox.concurrency change only when a worker restarts');
    }
  }

  /** The cause may be in another tenant's section, so only the operator's log has it. */
  private async refuse({ config, audit, log }: Platform, error: unknown): Promise<void> {
    log.error(loggable(error), 'The changed config was refused, and the last good one stays');
    const entry = { kind: 'config.refused', detail: { by: this.roles } } as const;
    await attemptEach(
      config.tenants.keys(),
      (tenant) => ({ tenant }),
      (tenant) => audit.append({ tenant, subject: 'bx' }, entry),
    );
  }

  private version(): string {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'absent';
  }
}
