import { workers } from '@bx/journal';
import { type AgentDirectory, type ScriptLibrary, subagentsOf } from '@bx/sessions';
import type { RunState } from '../run-state.js';
import { conductOf } from './conduct.js';
import type { PromptFacts } from './prompt.js';

/** What this caller, through this agent and those above it, can really do. */
export async function gatherFacts(
  agents: AgentDirectory,
  library: ScriptLibrary,
  { caller, run, sql }: RunState,
): Promise<Omit<PromptFacts, 'agent' | 'actions' | 'firstDay'>> {
  const catalog = await agents.operationsOf(caller);
  const above = run.parentAgents.map((name) => agents.rightsOf(caller, name, catalog));
  const operations = (await agents.usableOperations(caller, run.agent)).filter((operation) =>
    above.every((rights) => rights.mayUse(operation)),
  );

  const root = agents.get(caller, run.parentAgents.at(-1) ?? run.agent);
  const mayGoDeeper = run.parentAgents.length < root.subagents.maxDepth;
  const tenant = agents.tenantOf(caller);
  const subagents = mayGoDeeper ? subagentsOf(tenant, run.agent) : [];

  return {
    operations,
    scripts: mayGoDeeper ? await library.operationsOver(caller, operations) : [],
    subagents: subagents.map((name) => ({
      name,
      description: agents.get(caller, name).description,
    })),
    conduct: conductOf(tenant, agents.rightsOf(caller, run.agent, catalog), operations),
    addedLibraries: await workers.commonLibraries(sql),
    isSubagent: run.parent !== null,
  };
}
