import type { ModelConfig } from '@bx/config';
import type { ModelMessage, ModelReply, ModelRequest } from '@bx/model';
import type { Tool } from './operation-tools.js';

export type ToolCall = Pick<ModelReply['toolCalls'][number], 'id' | 'name' | 'input'>;

/** How tools, calls and results are put to a model. */
export interface Dialect {
  offer(system: string, tools: Tool[]): Omit<ModelRequest, 'messages'>;
  callsIn(reply: ModelReply): ToolCall[];
  exchange(reply: ModelReply, results: (ToolCall & { text: string })[]): ModelMessage[];
}

const native: Dialect = {
  offer: (system, tools) => ({ system, tools, wholeInputs: true }),
  callsIn: (reply) => reply.toolCalls,
  exchange: ({ text }, results) => [
    {
      role: 'assistant',
      content: [
        ...(text ? [{ type: 'text', text } as const] : []),
        ...results.map(
          (call) => ({ type: 'tool-call', ...idsOf(call), input: call.input }) as const,
        ),
      ],
    },
    {
      role: 'tool',
      content: results.map((call) => ({
        type: 'tool-result',
        ...idsOf(call),
        output: { type: 'text', value: call.text },
      })),
    },
  ],
};

/** For a server without tool calls: the tags that most open models were trained on. */
const tagged: Dialect = {
  offer: (system, tools) => ({
    system: [
      system,
      'You can call these functions:',
      '<tools>',
      ...tools.map(({ inputSchema, ...tool }) =>
        JSON.stringify({ ...tool, parameters: inputSchema }),
      ),
      '</tools>',
      'To call one, write its name and arguments as JSON between tags, and wait for the result:',
      '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>',
    ].join('\n'),
  }),
  callsIn: ({ text }) =>
    Array.from(text.matchAll(/<tool_call>(.*?)(?:<\/tool_call>|$)/gs), ([, json = '']) => {
      try {
        const call = JSON.parse(json) as { name: string; arguments?: unknown };
        return { id: '', name: call.name, input: call.arguments ?? {} };
      } catch {
        return { id: '', name: '(not JSON)', input: {} };
      }
    }),
  exchange: ({ text }, results) => [
    { role: 'assistant', content: text },
    {
      role: 'user',
      content: results.map((call) => `<tool_response>\n${call.text}\n</tool_response>`).join('\n'),
    },
  ],
};

export const DIALECTS: Record<ModelConfig['actions'], Dialect> = { tool: native, fence: tagged };

function idsOf({ id, name }: ToolCall): { toolCallId: string; toolName: string } {
  return { toolCallId: id, toolName: name };
}
