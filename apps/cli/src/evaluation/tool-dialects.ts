import type { ModelMessage, ModelReply, ModelRequest, ToolCall } from '@bx/agent';
import type { ModelConfig } from '@bx/config';
import type { Tool } from './operation-tools.js';

const UNTAGGED_CALL = /\{\s*"name"\s*:\s*"[^"]*"\s*,\s*"arguments"\s*:\s*\{.*?\}\s*\}/s;

/** How tools, calls and results are put to a model. */
export interface Dialect {
  offer(system: string, tools: Tool[]): Omit<ModelRequest, 'messages'>;
  callsIn(reply: ModelReply): ToolCall[];
  exchange(reply: ModelReply, results: (ToolCall & { text: string })[]): ModelMessage[];
}

const native: Dialect = {
  offer: (system, tools) => ({ system, tools, wholeInputs: true }),
  callsIn: (reply) => reply.toolCalls,
  exchange: ({ content, origin }, results) => [
    { role: 'assistant', content, origin },
    {
      role: 'tool',
      content: results.map((call) => ({
        type: 'tool-result',
        toolCallId: call.id,
        toolName: call.name,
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
      'Never write a result yourself: it comes in the next message. To call a function, reply with only its name and arguments as JSON, within <tool_call></tool_call> XML tags:',
      '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>',
    ].join('\n'),
  }),
  callsIn: ({ text }) =>
    Array.from(
      withTags(text).matchAll(/<tool_call>(.*?)(?:<\/tool_call>|$)/gs),
      ([, json = '']) => {
        try {
          const call = JSON.parse(json) as { name: string; arguments?: unknown };
          return { id: '', name: call.name, input: call.arguments ?? {} };
        } catch {
          return { id: '', name: '(not JSON)', input: {} };
        }
      },
    ),
  exchange: ({ text }, results) => [
    { role: 'assistant', content: [{ type: 'text', text: withTags(text) }] },
    {
      role: 'user',
      content: results.map((call) => `<tool_response>\n${call.text}\n</tool_response>`).join('\n'),
    },
  ],
};

export const DIALECTS: Record<ModelConfig['actions'], Dialect> = { tool: native, fence: tagged };

/** Small models often leave the tags out, and go on to invent the result, which is dropped. */
function withTags(text: string): string {
  const call = text.includes('<tool_call>') ? null : UNTAGGED_CALL.exec(text);
  return call ? `${text.slice(0, call.index)}<tool_call>\n${call[0]}\n</tool_call>` : text;
}
