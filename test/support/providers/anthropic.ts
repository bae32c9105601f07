import { type Body, type Protocol, sendEvents, signatureOver } from './strict-server.js';

function refusal(message: string, status = 400) {
  return { status, body: { type: 'error', error: { type: 'invalid_request_error', message } } };
}

/** A message as the rules see it, which are the same for Claude on Bedrock. */
export interface ClaudeMessage {
  role: string;
  texts: string[];
  thoughts: { text: string; signature: string }[];
  calls: string[];
  results: string[];
}

export function claudesObjection(pieces: unknown[], messages: ClaudeMessage[]) {
  const calls = messages.flatMap((message) => message.calls);
  if (new Set(calls).size < calls.length) return 'tool_use ids must be unique';
  if (!calls.every((id) => /^[\w-]+$/.test(id))) return 'tool_use.id: does not match the pattern';

  for (const [place, { role, texts, thoughts, results }] of messages.entries()) {
    if (role !== (place % 2 ? 'assistant' : 'user')) return 'roles must alternate';
    if (texts.some((text) => !text.trim())) return 'text content blocks must be non-empty';
    if (results.join() !== (messages[place - 1]?.calls ?? []).join()) {
      return 'Each tool_use block must have a tool_result block in the next message';
    }
    const prefix = pieces.slice(0, place + 1);
    if (thoughts.some(({ text, signature }) => signature !== signatureOver(prefix, text))) {
      return 'Invalid `signature` in `thinking` block. The block is bound to a different conversation';
    }
  }
  return undefined;
}

function piecesOf({ system, tools, messages }: Body) {
  const withoutMarks = (key: string, value: unknown) =>
    key === 'cache_control' ? undefined : value;
  return JSON.parse(JSON.stringify([[system, tools], ...messages], withoutMarks));
}

export const anthropic: Protocol = {
  piecesOf,
  refuse({ url, headers }, body) {
    if (url.pathname !== '/v1/messages') return refusal('Not found', 404);
    if (!headers['x-api-key']) return refusal('x-api-key header is required', 401);
    if (!headers['anthropic-version'] || !body.max_tokens) return refusal('Field required');
    const messages = body.messages.map(({ role, content }: Body) => {
      const blocks = (type: string): Body[] => content.filter((one: Body) => one.type === type);
      return {
        role,
        texts: blocks('text').map(({ text }) => text),
        thoughts: blocks('thinking').map(({ thinking, signature }) => ({
          text: thinking,
          signature,
        })),
        calls: blocks('tool_use').map(({ id }) => id),
        results: blocks('tool_result').map(({ tool_use_id }) => tool_use_id),
      };
    });
    const objection = claudesObjection(piecesOf(body), messages);
    return objection ? refusal(objection) : undefined;
  },
  tooLong: refusal('prompt is too long: 213462 tokens > 200000 maximum'),
  caches: (body) => 'cache_control' in body,
  speak(response, { text, code, callId, thought, signature, usage }) {
    const block = (index: number, content_block: object, ...deltas: object[]) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
    const counts = {
      input_tokens: usage.input - usage.cached,
      cache_read_input_tokens: usage.cached,
    };
    const call = block(
      2,
      { type: 'tool_use', id: callId, name: 'execute_code', input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify({ code }) },
    );
    sendEvents(response, [
      { type: 'message_start', message: { id: 'm', role: 'assistant', usage: counts } },
      ...block(
        0,
        { type: 'thinking', thinking: '' },
        { type: 'thinking_delta', thinking: thought },
        { type: 'signature_delta', signature },
      ),
      ...block(1, { type: 'text', text: '' }, { type: 'text_delta', text }),
      ...(code ? call : []),
      {
        type: 'message_delta',
        delta: { stop_reason: code ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: usage.output },
      },
      { type: 'message_stop' },
    ]);
  },
};
