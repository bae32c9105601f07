import type { ModelConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import { jsonSchema, streamText, type ToolSet } from 'ai';
import { type Dialect, inDialect } from './dialect.js';
import { historyFor } from './history.js';
import type { ModelReply, ModelRequest, ModelTool } from './model-exchange.js';
import { PROVIDERS } from './providers/index.js';
import { ReplyBuilder } from './reply-builder.js';
import { connectionTo, serverName } from './transport.js';

// The SDK would print these to the console, outside our log.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface Attempt {
  config: ModelConfig;
  dialect: Dialect;
  onText: (text: string) => void;
  signal: AbortSignal;
}

/** One request, through the provider's package in the AI SDK. */
export async function streamReply(request: ModelRequest, attempt: Attempt): Promise<ModelReply> {
  const { config, dialect, onText, signal } = attempt;
  const provider = PROVIDERS[config.provider];
  const name = `${config.provider} ${config.model}`;
  const { messages, origin } = historyFor(request, name, provider.bindsReasoning);
  const marks = (dialect.marksCache && provider.cacheMarks) || {};
  const { outputTokens } = dialect;
  const reply = new ReplyBuilder({ ...request, outputTokens, prices: config.prices });

  const stop = new AbortController();
  let silence: NodeJS.Timeout | undefined;
  const connection = connectionTo(config, provider, {
    edit: (body) => inDialect(body, dialect),
    onBytes: () => silence?.refresh(),
  });
  try {
    const model = await provider.connect(connection, config);
    silence = setTimeout(() => stop.abort(silenceError(config)), config.timeoutMs);
    const { stream } = streamText({
      model,
      instructions: { role: 'system', content: request.system, providerOptions: marks.system },
      messages: messages.with(-1, { ...messages.at(-1)!, providerOptions: marks.lastMessage }),
      tools: request.tools?.length ? toToolSet(request.tools) : undefined,
      providerOptions: { ...provider.options?.(request, config), ...marks.request },
      maxOutputTokens: outputTokens,
      temperature: config.temperature,
      include: { rawChunks: config.provider === 'openai-compatible' },
      maxRetries: 0,
      abortSignal: AbortSignal.any([signal, stop.signal]),
      onError: () => undefined,
    });
    for await (const part of stream) {
      reply.add(part);
      if (part.type === 'text-delta') onText(part.text);
    }
    return { ...reply.build(), origin };
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    clearTimeout(silence);
    silence = undefined;
    stop.abort();
  }
}

function silenceError(config: ModelConfig): BxError {
  const message = `${serverName(config)} sent nothing for ${config.timeoutMs / 1000} s.`;
  return new BxError('model_unavailable', message);
}

function toToolSet(tools: ModelTool[]): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => [
      name,
      { description, inputSchema: jsonSchema(inputSchema) },
    ]),
  );
}
