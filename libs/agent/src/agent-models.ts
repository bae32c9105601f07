import { type ModelConfig, withFallbacks } from '@bx/config';
import { BxError } from '@bx/contract';
import type { Caller } from '@bx/policy';
import type { LiveConfig } from '@bx/runtime';
import type { AgentDirectory } from '@bx/sessions';
import { ModelClient } from './model/model-client.js';

export class AgentModels {
  /** A reload makes new configs, and so new clients. */
  private readonly clients = new WeakMap<ModelConfig, ModelClient>();

  constructor(
    private readonly config: LiveConfig,
    private readonly agents: AgentDirectory,
  ) {}

  /** The agent's model, then its fallbacks. */
  of(caller: Caller, agent: string): ModelClient[] {
    const name = this.agents.get(caller, agent).model ?? 'default';
    const configs = withFallbacks(this.config.current.models, name);
    if (configs.length === 0) {
      throw new BxError(
        'model_not_configured',
        `The agent "${agent}" has no model. Set models.${name} in the config, or BX_MODEL_URL and BX_MODEL.`,
      );
    }
    return configs.map((config) => {
      const client = this.clients.get(config) ?? new ModelClient(config);
      this.clients.set(config, client);
      return client;
    });
  }
}
