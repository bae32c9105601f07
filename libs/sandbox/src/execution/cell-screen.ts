import { type AgentConfig, DEFAULT_IMPORTS } from '@bx/config';
import { BxError, type Failure } from '@bx/contract';
import type { cellClaims } from '@bx/journal';
import type { LiveConfig } from '@bx/runtime';
import type { SandboxDriver } from '../sandbox.js';

type Cell = cellClaims.ClaimedCell;

/** What the config says of a cell before it runs: its agent, and whether the scanner lets it. */
export class CellScreen {
  constructor(
    private readonly config: LiveConfig,
    private readonly driver: SandboxDriver,
  ) {}

  async scan(
    tenant: string,
    { code, language }: Cell,
    { scanner }: AgentConfig,
  ): Promise<Failure | undefined> {
    if (!scanner.enabled) return undefined;
    const imports = [...DEFAULT_IMPORTS, ...this.driver.libraries, ...scanner.imports].filter(
      (name) => !scanner.denyImports.some((denied) => `${name}.`.startsWith(`${denied}.`)),
    );
    return this.driver.scan(tenant, code, { language, imports, allow: scanner.allow });
  }

  agentOf(tenant: string, { agent }: Cell): AgentConfig {
    const found = this.config.tenant(tenant)?.agents.get(agent);
    if (found) return found;
    throw new BxError('unknown_agent', `The worker's config has no agent "${agent}".`);
  }
}
