import { describeTool } from '@bx/connectors';
import { runs, workers } from '@bx/journal';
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
  const { tools = [] } = (run.treeId && (await runs.find(sql, run.treeId))?.terms) || run.terms;
  const belowRoot = [run.agent, ...run.parentAgents].slice(0, -1);
  const supplied = tools
    .map((tool) => describeTool(tool).operation)
    .filter(({ name }) =>
      belowRoot.every((one) => agents.rightsOf(caller, one, catalog).agentAllows(name)),
    );

  const root = agents.get(caller, run.parentAgents.at(-1) ?? run.agent);
  const mayGoDeeper = run.parentAgents.length < root.subagents.maxDepth;
  const tenant = agents.tenantOf(caller);
  const subagents = mayGoDeeper ? subagentsOf(tenant, run.agent) : [];

  return {
    operations,
    supplied,
    scripts: mayGoDeeper ? await library.operationsOver(caller, operations) : [],
    subagents: subagents.map((name) => ({
      name,
      description: agents.get(caller, name).description,
    })),
    conduct: conductOf(tenant, agents.rightsOf(caller, run.agent, catalog), [
      ...operations,
      ...supplied,
    ]),
    addedLibraries: await workers.commonLibraries(sql),
    isSubagent: run.parent !== null,
  };
}
