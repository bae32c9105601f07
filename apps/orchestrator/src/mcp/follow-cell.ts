import type { Cell } from '@bx/contract';
import {
  inputRequired,
  type InputRequiredResult,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import {
  ELICITING_SESSION,
  formFor,
  questionsOf,
  requestShowsForms,
  takeReply,
} from './elicitation.js';
import type { Workspace } from './workspace.js';

export interface Following {
  cellId: string;
  waitSeconds: number;
  throughApprovals?: boolean;
}

/** Waits for a cell, and has a client that can show forms put the cell's questions to its user. */
export async function followCell(
  server: McpServer,
  workspace: Workspace,
  context: ServerContext,
  { cellId, waitSeconds, throughApprovals }: Following,
): Promise<Cell | InputRequiredResult> {
  const { mcpReq, http } = context;
  const problems = new Map<string, string | undefined>();
  for (const [id, reply] of Object.entries(mcpReq.inputResponses ?? {})) {
    problems.set(id, await takeReply(workspace, id, reply));
  }

  const isOlder = http?.req?.headers.get('mcp-session-id') === ELICITING_SESSION;
  const deadline = Date.now() + waitSeconds * 1000;
  const sent: string[] = [];
  for (;;) {
    const secondsLeft = Math.max(0, deadline - Date.now()) / 1000;
    const cell = await workspace.awaitCell(cellId, secondsLeft, mcpReq.signal, {
      throughPeople: throughApprovals,
      requestsInHand: sent,
    });
    const questions = questionsOf(cell).filter(({ id }) => !sent.includes(id));
    if (questions.length === 0 || !(isOlder || requestShowsForms(context))) return cell;
    if (!(await workspace.owns(cell))) return cell;

    if (!isOlder) {
      const forms = questions.map(
        (one) => [one.id, inputRequired.elicit(formFor(one, problems.get(one.id)))] as const,
      );
      return inputRequired({ inputRequests: Object.fromEntries(forms), requestState: cellId });
    }
    // Sent under the request's own id, so that whichever orchestrator gets the reply can take it.
    for (const question of questions) {
      const { id } = question;
      sent.push(id);
      await server.server.transport?.send(
        { jsonrpc: '2.0', id, method: 'elicitation/create', params: formFor(question) },
        { relatedRequestId: mcpReq.id },
      );
    }
  }
}
