import { VERSION } from '@bx/config';
import { McpServer } from '@modelcontextprotocol/server';
import { addArtifacts } from './artifacts.js';
import { addCatalogTools } from './catalog-tools.js';
import { addCellTools } from './cell-tools.js';
import { lessonsFor } from './lessons.js';
import { addSessionTools } from './session-tools.js';
import type { Workspace } from './workspace.js';

const INSTRUCTIONS =
  "bx lets you act on a company's systems by writing code. Use search to find operations, then execute to call them and compute the answer. Every call is checked against the user's rights and recorded.";

/** A server for one request. It keeps nothing, so any orchestrator can answer the next. */
export async function createMcpServer(workspace: Workspace): Promise<McpServer> {
  const { connectors, rules } = await lessonsFor(workspace);
  const [agent, another] = workspace.agentNames;
  const ofAgent = agent && !another && workspace.configOf(agent).instructions;
  const server = new McpServer(
    { name: 'bx', version: VERSION },
    {
      instructions: [INSTRUCTIONS, ofAgent].filter(Boolean).join('\n\n'),
      capabilities: { tools: { listChanged: false }, resources: { listChanged: false } },
    },
  );
  addCatalogTools(server, workspace, connectors);
  addCellTools(server, workspace, rules);
  addSessionTools(server, workspace);
  addArtifacts(server, workspace);
  return server;
}
