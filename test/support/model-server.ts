import type { ServerResponse } from 'node:http';
import { serve } from './http-server.js';

/** What the stand-in model says next. It is scripted, and no measure of any real model. */
export interface Reply {
  text?: string;
  reasoning?: string;
  /** Code for the tool; or a call with its own name and raw arguments. */
  calls?: (string | { id?: string; name?: string; json: string })[];
  finish?: string;
  usage?: [input: number, output: number] | null;
  /** Waits for this after the text, before the reply ends. */
  pause?: Promise<unknown>;
  breakOff?: boolean;
  fail?: { status: number; body?: object; headers?: Record<string, string> };
}

export interface Message {
  role: string;
  content: string;
}

/**
 * Speaks the streaming protocols of OpenAI's chat completions and Anthropic's messages. Where runs
 * overlap no script can say what comes next, and `improvise` does.
 */
export async function startModelServer(improvise?: (messages: Message[]) => Reply) {
  let replies: Reply[] = [];
  let nextCallId = 0;

  const server = await serve(async ({ url, body }, response) => {
    const request = JSON.parse(body);
    const reply = replies.shift() ??
      improvise?.(request.messages) ?? {
        fail: { status: 400, body: { error: { message: 'The script has ended' } } },
      };
    if (reply.fail) {
      response.statusCode = reply.fail.status;
      for (const [name, value] of Object.entries(reply.fail.headers ?? {}))
        response.setHeader(name, value);
      return reply.fail.body ?? { error: { message: 'Try later' } };
    }
    const calls = (reply.calls ?? []).map((call) => ({
      id: `call_${++nextCallId}`,
      name: request.tools?.[0].name ?? request.tools?.[0].function.name,
      ...(typeof call === 'string' ? { json: JSON.stringify({ code: call }) } : call),
    }));
    const usage = reply.usage === undefined ? [Math.ceil(body.length / 4), 20] : reply.usage;
    if (request.stream === false) return wholeCompletion({ ...reply, calls });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const speak = url.pathname === '/v1/messages' ? speakAnthropic : speakOpenAi;
    await speak(response, { ...reply, calls, usage } as Prepared, request);
    response.end();
  });

  return {
    url: `${server.url}/v1`,
    raw: server.requests,
    script(...next: Reply[]) {
      replies = next;
      server.requests.length = 0;
    },
    get requests() {
      return server.requests.map(({ body }) => JSON.parse(body));
    },
    /** The last message of the nth request: what the model was last told. */
    told(index: number) {
      const { content } = this.requests.at(index).messages.at(-1);
      return typeof content === 'string' ? content : JSON.stringify(content);
    },
  };
}

type Prepared = Omit<Reply, 'calls'> & { calls: { id: string; name: string; json: string }[] };

function pieces(text = '') {
  return text.match(/.{1,7}/gsu) ?? [];
}

function wholeCompletion({ text, calls }: Prepared) {
  const tool_calls = calls.map(({ id, name, json }) => {
    return { id, type: 'function', function: { name, arguments: json } };
  });
  const message = { role: 'assistant', content: text ?? null, tool_calls };
  const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop';
  return { object: 'chat.completion', choices: [{ index: 0, message, finish_reason }] };
}

async function speakOpenAi(
  response: ServerResponse,
  reply: Prepared,
  request: { stream_options?: { include_usage?: boolean } },
) {
  const send = (chunk: object) =>
    response.write(
      `data: ${JSON.stringify({ id: 'c', object: 'chat.completion.chunk', ...chunk })}\n\n`,
    );
  const delta = (delta: object, finish_reason: string | null = null) =>
    send({ choices: [{ index: 0, delta, finish_reason }] });

  delta({ role: 'assistant', content: null });
  for (const piece of pieces(reply.reasoning)) delta({ reasoning_content: piece });
  for (const piece of pieces(reply.text)) delta({ content: piece });
  await reply.pause;
  for (const [index, { id, name, json }] of reply.calls.entries()) {
    delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] });
    for (const piece of pieces(json))
      delta({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  if (reply.breakOff) return;

  delta({}, reply.finish ?? (reply.calls.length > 0 ? 'tool_calls' : 'stop'));
  if (reply.usage && request.stream_options?.include_usage) {
    send({
      choices: [],
      usage: { prompt_tokens: reply.usage[0], completion_tokens: reply.usage[1] },
    });
  }
  response.write('data: [DONE]\n\n');
}

async function speakAnthropic(response: ServerResponse, reply: Prepared) {
  const send = (type: string, event: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...event })}\n\n`);
  let blocks = 0;
  const block = (content_block: object, deltas: object[]) => {
    const index = blocks++;
    send('content_block_start', { index, content_block });
    for (const delta of deltas) send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  };

  const usage = { input_tokens: reply.usage?.[0] ?? 0, output_tokens: 1 };
  send('message_start', {
    message: { id: 'm', type: 'message', role: 'assistant', content: [], usage },
  });
  send('ping');
  if (reply.reasoning) {
    block({ type: 'thinking', thinking: '' }, [
      { type: 'thinking_delta', thinking: reply.reasoning },
      { type: 'signature_delta', signature: 'signed' },
    ]);
  }
  if (reply.text) {
    block(
      { type: 'text', text: '' },
      pieces(reply.text).map((text) => ({ type: 'text_delta', text })),
    );
  }
  await reply.pause;
  for (const { id, name, json } of reply.calls) {
    const deltas = pieces(json).map((partial_json) => ({ type: 'input_json_delta', partial_json }));
    block({ type: 'tool_use', id, name, input: {} }, deltas);
  }
  if (reply.breakOff) return;

  const stop_reason = reply.finish ?? (reply.calls.length > 0 ? 'tool_use' : 'end_turn');
  send('message_delta', {
    delta: { stop_reason },
    usage: { output_tokens: reply.usage?.[1] ?? 0 },
  });
  send('message_stop');
}

export function fenced(code: string) {
  return `\`\`\`python\n${code}\n\`\`\``;
}

/** A call of the tool in a language other than the agent's first. */
export function callIn(language: string, code: string) {
  return { json: JSON.stringify({ language, code }) };
}
