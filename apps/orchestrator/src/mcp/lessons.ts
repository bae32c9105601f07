import { conductOf, conductRules } from '@bx/agent';
import { connectorOverview } from '@bx/catalog';
import { BxError } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import type { Workspace } from './workspace.js';

/** What the tools' descriptions tell this caller's model, as a run's system prompt would. */
export async function lessonsFor(
  workspace: Workspace,
): Promise<{ connectors: string[]; rules: string[] }> {
  const { services, caller, agentNames } = workspace;
  const { agents } = services;
  // The tools are listed even before any proxy has started.
  const all = await agents.operationsOf(caller).catch((error: unknown): Operation[] => {
    if (error instanceof BxError && error.code === 'proxy_unavailable') return [];
    throw error;
  });
  const rights = agentNames.map((agent) => agents.rightsOf(caller, agent, all));
  const usable = all.filter((operation) => rights.some((one) => one.mayUse(operation)));
  const conduct = conductOf(
    agents.tenantOf(caller),
    agents.rightsOf(caller, undefined, all),
    usable,
  );
  const languages = agentNames.flatMap((agent) => workspace.configOf(agent).languages);
  return {
    connectors: connectorOverview(usable, 'python'),
    rules: conductRules(conduct, languages),
  };
}
