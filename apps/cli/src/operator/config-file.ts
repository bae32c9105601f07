import { statSync } from 'node:fs';
import { type Config, loadConfig, type ModelConfig, type Role, ROLES } from '@bx/config';

/** bx.yaml as one process reads it. */
export class ConfigFile {
  readonly initial: Config;
  readonly initialVersion: string;
  private defaultModel: ModelConfig | undefined;

  constructor(
    private readonly path: string,
    private readonly env: NodeJS.ProcessEnv,
    readonly roles: readonly Role[] = ROLES,
    private readonly dataDir?: string,
  ) {
    this.initialVersion = this.version();
    this.initial = this.load();
  }

  /** Takes the place of the file's default model, now and after each reload. */
  useDefaultModel(model: ModelConfig): void {
    this.defaultModel = model;
    this.initial.models.set('default', model);
  }

  load(): Config {
    const config = loadConfig(this.path, this.env, this.roles, this.dataDir);
    if (this.defaultModel) config.models.set('default', this.defaultModel);
    return config;
  }

  version(): string {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : 'absent';
  }
}
