import { observe } from '@bx/agent';
import {
  artifactSchema,
  type Cell,
  hasEnded,
  type InputRequest,
  inputRequestSchema,
  isRawNumber,
  statusSchema,
} from '@bx/contract';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { Decimal } from 'decimal.js';
import { z } from 'zod';
import { contentOfArtifacts, uriOf } from './artifacts.js';
import type { Workspace } from './workspace.js';

const REPEATED =
  'This request was already made, so it was not run again, and this is its result. To run the same code once more on purpose, give a new idempotencyKey.';

export const cellResultSchema = z.object({
  cellId: z.string(),
  sessionId: z.string().describe('Give it to execute to keep the variables'),
  status: statusSchema,
  output: z.string().describe('What was printed and written, any error, and what to do next'),
  value: z.unknown().optional().describe('The last expression as JSON, unless it is long'),
  errorCode: z.string().optional(),
  approvalId: z.string().optional(),
  requests: z.array(inputRequestSchema.pick({ id: true, kind: true, arguments: true })).optional(),
  artifacts: z.array(
    artifactSchema.pick({ name: true, mediaType: true }).extend({ uri: z.string() }),
  ),
  repeated: z.boolean().describe('An identical earlier request made this cell'),
});

/** Clients show a model either the text or the structure, so each is whole and each is bounded. */
export async function resultOf(
  workspace: Workspace,
  agent: string,
  cell: Cell,
  repeated = false,
): Promise<CallToolResult> {
  const { id: cellId, sessionId, status, approvalId } = cell;
  const { maxResultChars } = workspace.configOf(agent).limits;
  const hasDoubts = cell.changes.some(({ doubts }) => doubts);
  const isSilent = !hasEnded(status) && !cell.stdout && !cell.stderr && !hasDoubts;
  const output = [
    repeated && REPEATED,
    cell.withheld?.parts.includes('code')
      ? `The code and its output are withheld. ${cell.withheld.message}`
      : !isSilent && observe(cell, maxResultChars).text,
    nextStep(cell),
  ]
    .filter(Boolean)
    .join('\n');

  const structuredContent: z.infer<typeof cellResultSchema> = {
    cellId,
    sessionId,
    status,
    output,
    value: portable(cell.value, maxResultChars),
    errorCode: cell.error?.code,
    approvalId,
    requests: cell.requests?.map(({ id, kind, arguments: args }) => ({
      id,
      kind,
      arguments: args,
    })),
    artifacts: cell.artifacts.map(({ id, name, mediaType }) => ({
      name,
      mediaType,
      uri: uriOf(id),
    })),
    repeated,
  };
  const text = `${output}\n\nstatus: ${status}\nsessionId: ${sessionId}\ncellId: ${cellId}`;
  return {
    content: [{ type: 'text', text }, ...(await contentOfArtifacts(workspace, cell.artifacts))],
    structuredContent,
    isError: hasEnded(status) && status !== 'succeeded',
  };
}

function nextStep({ status, approvalId, requests }: Cell): string | undefined {
  if (hasEnded(status)) return undefined;
  if (requests)
    return ['The code is paused. Do not send it again.', ...requests.map(toMeet)].join('\n');
  const reasons: Record<string, string> = {
    waiting_approval: `The code is paused until a person decides on the request ${approvalId}. Tell the user.`,
    in_doubt: `It is not known whether a write happened, and a person must settle the request ${approvalId}. Tell the user.`,
  };
  const reason = reasons[status] ?? 'The code has not ended yet.';
  return `${reason} Do not send it again: call wait with this cellId for its result.`;
}

function toMeet({ id, kind, arguments: args }: InputRequest): string {
  return kind === 'question'
    ? `Ask the user this, and call answer with the requestId ${id}: ${JSON.stringify(args)}`
    : `Tell the user of this ${kind}, and then call wait with this cellId: ${JSON.stringify(args)}`;
}

/** MCP clients read every number as a double, so one that would lose digits goes as text. */
function portable(value: unknown, maxChars: number): unknown {
  const text = JSON.stringify(value ?? null, (_key, member: unknown) => {
    if (!isRawNumber(member)) return member;
    const double = Number(member.rawJSON);
    return new Decimal(member.rawJSON).equals(double) ? double : member.rawJSON;
  });
  return text.length <= maxChars ? JSON.parse(text) : undefined;
}
