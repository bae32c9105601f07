import type { Received } from '../http-server.js';
import { type Body, type Protocol, type Refusal, sendEvents } from './strict-server.js';

export function invalid(message: string, status = 400): Refusal {
  return { status, body: { error: { message, type: 'invalid_request_error' } } };
}

interface ChatServer {
  /** The field in which it sends reasoning, if it does. */
  reasoning?: 'reasoning_content' | 'reasoning';
  tooLong: string;
  refuse(request: Received, body: Body): Refusal | undefined;
}

/** Chat completions, which many servers speak, each with rules of its own. */
function chat({ reasoning, tooLong, refuse }: ChatServer): Protocol {
  return {
    piecesOf: ({ tools, messages: [system, ...messages] }) => [[system, tools], ...messages],
    refuse(request, body) {
      if (!request.url.pathname.endsWith('/chat/completions')) return invalid('Not found', 404);
      const asked = body.messages.flatMap(({ tool_calls = [] }: Body) => tool_calls);
      const answered = body.messages.filter(({ role }: Body) => role === 'tool');
      const ids = [asked.map(({ id }: Body) => id), answered.map((one: Body) => one.tool_call_id)];
      if (ids[0].join() !== ids[1].join()) return invalid('Each tool call needs its tool message');
      return refuse(request, body);
    },
    tooLong: invalid(tooLong),
    caches: () => true,
    speak(response, { text, code, callId, thought, usage }) {
      const choice = (delta: object, finish_reason?: string) => ({
        choices: [{ index: 0, delta, finish_reason }],
      });
      const call = { name: 'execute_code', arguments: JSON.stringify({ code }) };
      sendEvents(response, [
        choice({ role: 'assistant', ...(reasoning && { [reasoning]: thought }) }),
        choice({ content: text }),
        choice(
          code ? { tool_calls: [{ index: 0, id: callId, type: 'function', function: call }] } : {},
        ),
        {
          ...choice({}, code ? 'tool_calls' : 'stop'),
          usage: {
            prompt_tokens: usage.input,
            completion_tokens: usage.output,
            prompt_tokens_details: { cached_tokens: usage.cached },
          },
        },
      ]);
    },
  };
}

function assistantTurns({ messages }: Body): Body[] {
  return messages.filter(({ role }: Body) => role === 'assistant');
}

export const deepSeek = chat({
  reasoning: 'reasoning_content',
  tooLong: "This model's maximum context length is 131072 tokens. However, you requested more.",
  refuse(_request, body) {
    if (assistantTurns(body).every((turn) => 'reasoning_content' in turn)) return undefined;
    return invalid('The `reasoning_content` in the thinking mode must be passed back to the API.');
  },
});

export const groq = chat({
  reasoning: 'reasoning',
  tooLong: 'Please reduce the length of the messages or completion.',
  refuse(_request, body) {
    if (body.max_tokens > 16_384)
      return invalid('`max_tokens` must be less than or equal to `16384`');
    if (!assistantTurns(body).some((turn) => 'reasoning_content' in turn)) return undefined;
    return invalid("for 'role:assistant': property 'reasoning_content' is unsupported");
  },
});

/** One of OpenAI's reasoning models, at the address of an Azure deployment. */
export const azureDeployment = chat({
  tooLong: 'Input tokens exceed the configured limit of 272000 tokens.',
  refuse({ url, headers }, body) {
    const isFound = url.pathname === '/openai/deployments/prod/chat/completions';
    if (!isFound || !url.searchParams.has('api-version')) return invalid('Resource not found', 404);
    if (!headers['api-key']) return invalid('Access denied due to missing subscription key', 401);
    if (!('max_tokens' in body)) return undefined;
    return invalid(
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    );
  },
});
