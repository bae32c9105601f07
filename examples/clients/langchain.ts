// bx as a tool of LangChain. Give `codeTool(session)` to `createAgent` or `model.bindTools`.
// By itself, this file answers one tool call: node langchain.ts AGENT "CODE"
import { type StructuredToolInterface, tool } from '@langchain/core/tools';
import { z } from 'zod';
import { type CodeSession, openCodeSession } from './code-session.ts';

export function codeTool(session: CodeSession): StructuredToolInterface {
  return tool(({ code }, { signal }) => session.run(code, signal), {
    name: 'run_code',
    description: session.description,
    schema: z.object({ code: z.string() }),
  });
}

if (import.meta.main) {
  const [agent, code] = process.argv.slice(2);
  if (!agent || !code) throw new Error('Give an agent and some Python code.');

  await using session = await openCodeSession(agent);
  const call = { type: 'tool_call', id: 'call_1', name: 'run_code', args: { code } } as const;
  const message = await codeTool(session).invoke(call);
  console.log(message.content);
}
