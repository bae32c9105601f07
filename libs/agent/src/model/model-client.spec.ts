import { setTimeout as sleep } from 'node:timers/promises';
import { modelSchema } from '@bx/config';
import { describe, expect, it } from '@jest/globals';
import { serve } from '../../../../test/support/http-server.js';
import { type Reply, startModelServer } from '../../../../test/support/model-server.js';
import { anthropic } from '../../../../test/support/providers/anthropic.js';
import { bedrock } from '../../../../test/support/providers/bedrock.js';
import { deepSeek } from '../../../../test/support/providers/chat.js';
import { google } from '../../../../test/support/providers/google.js';
import { azure, openAi } from '../../../../test/support/providers/responses.js';
import { sendEvents, startStrictServer } from '../../../../test/support/providers/strict-server.js';
import { ModelClient } from './model-client.js';
import type { ModelMessage } from './model-exchange.js';

const HELLO: ModelMessage = { role: 'user', content: 'Hello' };
const DONE = { text: 'Done.' };

function clientOf(settings: object) {
  const client = new ModelClient(modelSchema.parse({ model: 'm', retries: 0, ...settings }));
  return (...messages: ModelMessage[]) =>
    client.ask({ system: 'Hi', messages: [HELLO, ...messages] }, new AbortController().signal);
}

async function scripted(settings: object, ...replies: Reply[]) {
  const server = await startModelServer();
  server.script(...replies);
  return { server, ask: clientOf({ baseUrl: server.url, ...settings }) };
}

function refusing(message: string, status = 400): Reply {
  return { fail: { status, body: { error: { message } } } };
}

describe('a conversation that is too long', () => {
  it.each([
    [
      'DashScope',
      400,
      'InternalError.Algo.InvalidParameter: Range of input length should be [1, 129024]',
    ],
    ['Kimi', 400, 'Invalid request: Your request exceeded model token limit: 262144'],
    [
      'xAI',
      400,
      "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
    ],
    ['z.ai', 400, 'Prompt exceeds max length'],
    ['z.ai in Chinese', 400, 'Prompt 超长'],
    [
      'Bedrock',
      400,
      'Too many input tokens. Max input tokens: 8192, request input token count: 9279',
    ],
    [
      'Anthropic',
      400,
      'input length and `max_tokens` exceed context limit: 197000 + 8192 > 200000',
    ],
    ['Copilot', 400, 'prompt token count of 70000 exceeds the limit of 64000'],
    ['TGI', 422, 'Input validation error: `inputs` must have less than 4096 tokens'],
    ['Cohere', 400, 'too many tokens: total number of tokens in the prompt cannot exceed 4081'],
    ['Volcengine', 400, 'Total tokens of image and text exceed max message tokens'],
    ['MiniMax', 400, 'invalid params, context window exceeds limit'],
    ['llama.cpp', 500, 'the request exceeds the available context size, try increasing it'],
    ['a gateway', 413, 'Request Entity Too Large'],
    ['a gateway under HTTP 200', 200, 'prompt is too long'],
    ["a tier's allowance", 429, 'Request too large for gpt-4o on tokens per min: Limit 30000'],
  ])('is recognised in the words of %s', async (_server, status, message) => {
    const { ask } = await scripted({ maxOutputTokens: 500 }, refusing(message, status));
    await expect(ask()).rejects.toMatchObject({ code: 'model_context_exceeded' });
  });

  it('is recognised within a stream that began well', async () => {
    const error = {
      code: 'context_length_exceeded',
      message: 'Your input exceeds the context window',
    };
    const { url } = await serve((_request, response) => {
      sendEvents(response, [
        { type: 'error', sequence_number: 1, error: { type: 'invalid', ...error } },
      ]);
      response.end();
    });
    const ask = clientOf({ provider: 'openai', baseUrl: url, maxOutputTokens: 500 });
    await expect(ask()).rejects.toMatchObject({ code: 'model_context_exceeded' });
  });

  it.each([
    [
      429,
      'This request would exceed the rate limit of 30,000 input tokens per minute',
      'model_unavailable',
    ],
    [429, 'Too many tokens, please wait before trying again.', 'model_unavailable'],
    [400, 'Your credit balance is too low to access the API.', 'model_unavailable'],
    [402, 'Insufficient Balance', 'model_unavailable'],
    [504, 'The request took too long', 'model_unavailable'],
    [500, 'request failed: context deadline exceeded', 'model_unavailable'],
    [400, 'The maximum tokens you requested exceeds the model limit of 400', 'model_error'],
  ])('is not confused with HTTP %d, %j', async (status, message, code) => {
    const { ask } = await scripted({ maxOutputTokens: 500 }, refusing(message, status));
    await expect(ask()).rejects.toMatchObject({ code });
  });
});

describe('the output limit', () => {
  const limitsIn = ({ requests }: { requests: { max_tokens: number }[] }) =>
    requests.map((request) => request.max_tokens);

  it.each([
    [{}, 32_000],
    [{ contextTokens: 32_768 }, 8192],
    [{ contextTokens: 8192 }, 4096],
  ])('leaves room for reasoning with %j', async (settings, limit) => {
    const { server, ask } = await scripted(settings, DONE);
    await ask();
    expect(limitsIn(server)).toEqual([limit]);
  });

  it.each([
    'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]',
    "This model's maximum context length is 16384 tokens. However, you requested 32010 tokens",
  ])('comes down to what a server takes that says %j, and stays there', async (message) => {
    const { server, ask } = await scripted({}, refusing(message), refusing(message), DONE, DONE);
    await ask();
    await ask();
    expect(limitsIn(server)).toEqual([32_000, 16_000, 8000, 8000]);
  });

  it('gives way to a prompt that grows, on a server that counts both against its context', async () => {
    const server = await startModelServer(() => {
      const { max_tokens, messages } = server.requests.at(-1);
      const tokens = Math.ceil(JSON.stringify(messages).length / 5);
      const asked = `(${tokens} in the messages, ${max_tokens} in the completion)`;
      const fits = tokens + max_tokens <= 32_768;
      return fits ? DONE : refusing(`The maximum context length is 32768 tokens ${asked}`);
    });
    const ask = clientOf({ baseUrl: server.url });
    for (const words of [0, 900, 20_000, 900])
      await ask({ ...HELLO, content: 'word '.repeat(words) });
    expect(limitsIn(server)).toEqual([32_000, 32_000, 16_000, 16_000, 8000, 16_000]);
  });

  it('is never lowered by a request that fails anyway', async () => {
    const { server, ask } = await scripted({}, ...Array(4).fill(refusing('Bad token')), DONE);
    await expect(ask()).rejects.toMatchObject({ code: 'model_error' });
    await ask();
    expect(limitsIn(server)).toEqual([32_000, 16_000, 8000, 4096, 32_000]);
  });
});

describe('a stream', () => {
  it.each([
    ['anthropic', 'event: ping\ndata: {"type": "ping"}\n\n', anthropic],
    ['openai-compatible', ': keep-alive\n\n', deepSeek],
  ])('from %s that only pings is not timed out', async (provider, ping, protocol) => {
    const { url } = await serve(async (_request, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (let count = 0; count < 50; count++) await sleep(50, response.write(ping));
      response.writeHead = () => response;
      const usage = { input: 1, cached: 0, output: 1 };
      protocol.speak(response, { ...DONE, callId: '', thought: 'Hm.', signature: 's', usage });
      response.end();
    });
    expect(await clientOf({ provider, baseUrl: url, timeoutMs: 1500 })()).toMatchObject(DONE);
  });

  it.each([
    ['openai', openAi],
    ['google', google],
  ])('from %s that breaks off is no reply', async (provider, protocol) => {
    const { url } = await serve((_request, response) => {
      const events: string[] = [];
      const recorder = { writeHead: () => undefined, write: (event: string) => events.push(event) };
      const usage = { input: 1, cached: 0, output: 1 };
      protocol.speak(recorder as never, {
        ...DONE,
        callId: 'c',
        thought: '',
        signature: 's',
        usage,
      });
      response.end(events.slice(0, -1).join(''));
    });
    await expect(clientOf({ provider, baseUrl: url })()).rejects.toThrow('broke off');
  });

  it('is not a sign-in page', async () => {
    const { url } = await serve(() => '<!doctype html><title>Sign in</title>');
    await expect(clientOf({ baseUrl: url })()).rejects.toThrow('answered with a web page');
  });
});

describe('a request', () => {
  it.each([
    '',
    '/openai',
    '/openai/v1/',
    '/openai/v1/responses?api-version=preview',
    '?api-version=2025-04-01-preview',
    '/openai?api-version=2025-04-01-preview',
  ])('reaches Azure from the address that ends in %j', async (end) => {
    const server = await startStrictServer(azure);
    await clientOf({ provider: 'azure', baseUrl: server.url + end, apiKey: 'key' })();
    expect(server.refusals).toEqual([]);
  });

  it('has OpenAI keep nothing', async () => {
    const server = await startStrictServer(openAi);
    await clientOf({ provider: 'openai', model: 'gpt-5', baseUrl: server.url, apiKey: 'key' })();
    expect(JSON.parse(server.requests[0]!.body)).toMatchObject({
      store: false,
      include: ['reasoning.encrypted_content'],
    });
  });

  it.each([
    ['openai', openAi],
    ['azure', azure],
    ['anthropic', anthropic],
    ['google', google],
    ['bedrock', bedrock],
    ['deepseek', deepSeek],
    ['openai-compatible', deepSeek],
  ])('to %s has the headers and the extra fields', async (provider, protocol) => {
    const server = await startStrictServer(protocol);
    const more = { headers: { 'X-Team': 'buying' }, extraBody: { team: 7 } };
    await clientOf({ provider, baseUrl: server.url, apiKey: 'key', ...more })();
    const { headers, body } = server.requests.at(-1)!;
    expect([headers['x-team'], JSON.parse(body).team]).toEqual(['buying', 7]);
  });

  it("keeps the SDK's settings beside extra ones within the same field", async () => {
    const server = await startStrictServer(google);
    const extraBody = { generationConfig: { seed: 1 } };
    await clientOf({ provider: 'google', baseUrl: server.url, apiKey: 'key', extraBody })();
    const { generationConfig } = JSON.parse(server.requests[0]!.body);
    expect(generationConfig).toEqual({ seed: 1, maxOutputTokens: 32_000 });
  });

  it('suits a model on Bedrock that has no cache and a low limit', async () => {
    const server = await startStrictServer(bedrock);
    const ask = clientOf({
      provider: 'bedrock',
      model: 'meta.llama',
      baseUrl: server.url,
      apiKey: 'k',
    });
    await ask();
    await ask();
    expect([server.refusals.length, server.answered.length]).toEqual([3, 2]);
  });

  it('gives no reasoning back to a server that sends it and then refuses it', async () => {
    const refusal = refusing("property 'reasoning_content' is unsupported");
    const { server, ask } = await scripted(
      {},
      { ...DONE, reasoning: 'Hm.' },
      refusal,
      refusal,
      DONE,
    );
    const { content, origin } = await ask();
    await ask({ role: 'assistant', content, origin }, HELLO);
    expect(server.requests.at(-1).messages[2]).toEqual({ role: 'assistant', content: 'Done.' });
  });

  it("has the model speak after a tool's result, where the user may not", async () => {
    const refusal = refusing("Unexpected role 'user' after role 'tool'");
    const { server, ask } = await scripted({}, refusal, DONE);
    const call = { toolCallId: 'functions.run:0', toolName: 'run' };
    await ask(
      { role: 'assistant', content: [{ type: 'tool-call', ...call, input: {} }] },
      {
        role: 'tool',
        content: [{ type: 'tool-result', ...call, output: { type: 'text', value: '1' } }],
      },
      HELLO,
    );
    expect(server.requests[1].messages.slice(3)).toMatchObject([
      { role: 'tool', tool_call_id: expect.stringMatching(/^\w{9}$/) },
      { role: 'assistant' },
      { role: 'user' },
    ]);
  });

  it('shows none of its secrets in an error', async () => {
    const [token, code] = ['token-0123456789', 'code-0123456789'];
    const { server } = await scripted({}, refusing(`Bad: ${token}, ${code}`, 403));
    const headers = { Authorization: `Bearer ${token}` };
    await expect(clientOf({ baseUrl: `${server.url}?code=${code}`, headers })()).rejects.toThrow(
      'Bad: [key], [key]',
    );
  });
});
