import type { Config, TenantConfig } from '@bx/config';

/** Gets ready for a new config, or throws to refuse it. Nothing changes before `commit`. */
export type ConfigFollower = (next: Config) => Promise<PreparedChange> | PreparedChange;

export interface PreparedChange {
  commit(): Promise<void> | void;
  /** Called instead of `commit` when something else refuses the config. */
  abandon?(): Promise<void> | void;
}

/** The config in force. It changes when the file does, so read it when needed and keep no copy. */
export class LiveConfig {
  private readonly followers: ConfigFollower[] = [];

  constructor(private config: Config) {}

  get current(): Config {
    return this.config;
  }

  tenant(name: string): TenantConfig | undefined {
    return this.config.tenants.get(name);
  }

  /** For state that is derived from the config. */
  follow(follower: ConfigFollower): void {
    this.followers.push(follower);
  }

  /** Changes nothing unless every follower accepts the config and `record` succeeds. */
  async change(next: Config, record: () => Promise<void>): Promise<void> {
    const prepared: PreparedChange[] = [];
    try {
      for (const follower of this.followers) prepared.push(await follower(next));
      await record();
    } catch (error) {
      for (const change of prepared) await change.abandon?.();
      throw error;
    }
    this.config = next;
    await Promise.all(prepared.map(async (change) => change.commit()));
  }
}
