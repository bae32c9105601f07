import { BxError, fileNameSchema, sessionFileSchema } from '@bx/contract';
import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { agentSchema, sessionIdSchema } from './arguments.schema.js';
import { guarded } from './guarded.js';
import type { Workspace } from './workspace.js';

export function addSessionTools(server: McpServer, workspace: Workspace): void {
  const { caller, services } = workspace;

  server.registerTool(
    'upload',
    {
      title: 'Give code a file',
      description:
        'Puts a file of up to about 700 kB in a session, where code finds it at inputs/NAME.',
      inputSchema: z.strictObject({
        // Its patterns use Unicode classes, which many clients' validators cannot compile.
        name: z.string().describe('Such as ledger.csv'),
        text: z.string().optional(),
        base64: z.base64().optional().describe('In place of text'),
        sessionId: sessionIdSchema.optional().describe('Leave out to start a session'),
        agent: agentSchema(workspace),
      }),
      outputSchema: sessionFileSchema.extend({ sessionId: z.string() }),
      annotations: { destructiveHint: false, openWorldHint: false },
    },
    guarded(workspace, async ({ name, text, base64, ...place }) => {
      const [problem] = fileNameSchema.safeParse(name).error?.issues ?? [];
      if (problem) throw new BxError('invalid_request', `The name ${problem.message}.`);
      const bytes = bytesOf(text, base64);
      const agent = await workspace.agentOf(place);

      const sessionId = place.sessionId ?? (await services.submissions.newSession(caller, agent));
      const file = await services.files.put(caller, sessionId, name, bytes);
      return {
        content: [{ type: 'text', text: `It is at ${file.path}.\n\nsessionId: ${sessionId}` }],
        structuredContent: { ...file, sessionId },
      };
    }),
  );

  server.registerTool(
    'end_session',
    {
      title: 'End a session',
      description: "Drops a session's variables, and stops any code that it still runs.",
      inputSchema: z.strictObject({ sessionId: sessionIdSchema }),
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
    },
    guarded(workspace, async ({ sessionId }) => {
      await workspace.agentOf({ sessionId });
      await services.sessions.end(caller, sessionId);
      return { content: [{ type: 'text', text: 'The session has ended.' }] };
    }),
  );
}

function bytesOf(text?: string, base64?: string): Buffer {
  if (text !== undefined && base64 === undefined) return Buffer.from(text);
  if (base64 !== undefined && text === undefined) return Buffer.from(base64, 'base64');
  throw new BxError('invalid_request', 'Give either text or base64.');
}
