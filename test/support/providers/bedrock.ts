import { createHmac, hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { Received } from '../http-server.js';
import { claudesObjection } from './anthropic.js';
import type { Body, Protocol } from './strict-server.js';

export const AWS_KEYS = { AWS_ACCESS_KEY_ID: 'TESTKEY', AWS_SECRET_ACCESS_KEY: 'made-up-secret' };

function refusal(message: string, status = 400) {
  return { status, body: { message } };
}

function piecesOf({ system, toolConfig, messages }: Body) {
  const unmarked = (blocks: Body[]) => blocks.filter((block) => !block.cachePoint);
  const bare = messages.map(({ role, content }: Body) => ({ role, content: unmarked(content) }));
  return [[unmarked(system), toolConfig], ...bare];
}

/** Signature Version 4, which covers the body. An API key is the other way in. */
function isSignedIn({ url, headers, body }: Received) {
  if (headers.authorization?.startsWith('Bearer ')) return true;
  const form = /Credential=\w+\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/;
  const [, scope = '', signed = '', signature] = form.exec(headers.authorization ?? '') ?? [];
  const lines = signed.split(';').map((name) => `${name}:${headers[name]}\n`);
  const path = url.pathname.replaceAll('%', '%25');
  const canonical = ['POST', path, '', lines.join(''), signed, hash('sha256', body)].join('\n');
  const toSign = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, hash('sha256', canonical)];
  const expected = [...scope.split('/'), toSign.join('\n')].reduce(
    (key, part) => createHmac('sha256', key).update(part).digest(),
    Buffer.from(`AWS4${AWS_KEYS.AWS_SECRET_ACCESS_KEY}`),
  );
  return scope.endsWith('/bedrock/aws4_request') && expected.toString('hex') === signature;
}

/** One frame of AWS's binary event stream. */
function frame(type: string, payload: object) {
  const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const checked = (bytes: Buffer) => Buffer.concat([bytes, word(crc32(bytes))]);
  const header = (name: string, value: string) =>
    `${String.fromCharCode(name.length)}${name}\x07\x00${String.fromCharCode(value.length)}${value}`;
  const headers = Buffer.from(header(':message-type', 'event') + header(':event-type', type));
  const body = Buffer.from(JSON.stringify(payload));
  const sizes = Buffer.concat([word(16 + headers.length + body.length), word(headers.length)]);
  return checked(Buffer.concat([checked(sizes), headers, body]));
}

const hasCachePoint = (body: Body) => JSON.stringify(body).includes('"cachePoint"');

/** The Converse API. Only some of its models cache, and the others refuse to be asked. */
export const bedrock: Protocol = {
  piecesOf,
  refuse(request, body) {
    const model = /^\/model\/(.+)\/converse-stream$/.exec(request.url.pathname)?.[1];
    if (!model) return refusal('Unknown operation', 404);
    if (!isSignedIn(request)) return refusal('The request signature does not match.', 403);
    if (!model.includes('anthropic') && hasCachePoint(body)) {
      const message =
        'You invoked an unsupported model or your request did not allow prompt caching.';
      return refusal(message, 403);
    }
    if (!model.includes('anthropic') && body.inferenceConfig.maxTokens > 8192) {
      return refusal('The maximum tokens you requested exceeds the model limit of 8192.');
    }
    const messages = body.messages.map(({ role, content }: Body) => {
      const blocks = (type: string): Body[] => content.flatMap((one: Body) => one[type] ?? []);
      return {
        role,
        texts: blocks('text'),
        thoughts: blocks('reasoningContent').map(({ reasoningText }) => reasoningText),
        calls: blocks('toolUse').map(({ toolUseId }) => toolUseId),
        results: blocks('toolResult').map(({ toolUseId }) => toolUseId),
      };
    });
    const objection = claudesObjection(piecesOf(body), messages);
    return objection ? refusal(objection) : undefined;
  },
  tooLong: refusal('Input is too long for requested model.'),
  caches: (body) => hasCachePoint(body.messages.at(-1)),
  speak(response, { text, code, callId, thought, signature, usage }) {
    const block = (contentBlockIndex: number, start: object, ...deltas: object[]) => [
      frame('contentBlockStart', { contentBlockIndex, start }),
      ...deltas.map((delta) => frame('contentBlockDelta', { contentBlockIndex, delta })),
      frame('contentBlockStop', { contentBlockIndex }),
    ];
    const thinking = [{ text: thought }, { signature }].map((part) => ({ reasoningContent: part }));
    const call = block(
      2,
      { toolUse: { toolUseId: callId, name: 'execute_code' } },
      { toolUse: { input: JSON.stringify({ code }) } },
    );
    const counts = {
      inputTokens: usage.input - usage.cached,
      cacheReadInputTokens: usage.cached,
      outputTokens: usage.output,
    };
    response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
    const frames = [
      frame('messageStart', { role: 'assistant' }),
      // Bedrock announces only the blocks of tool calls.
      ...block(0, {}, ...thinking).slice(1),
      ...block(1, {}, { text }).slice(1),
      ...(code ? call : []),
      frame('messageStop', { stopReason: code ? 'tool_use' : 'end_turn' }),
      frame('metadata', { usage: counts }),
    ];
    response.write(Buffer.concat(frames));
  },
};
