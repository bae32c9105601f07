import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelConfig } from '@bx/config';
import { BxError } from '@bx/errors';
import { jsonSchema, type LanguageModel, streamText, type ToolSet } from 'ai';
import type { ModelReply, ModelRequest, ModelTool, ReplyListener } from './model-exchange.js';
import { diagnose } from './model-failure.js';
import { createLanguageModel, serverOf } from './providers.js';
import { ReplyBuilder } from './reply-builder.js';

// The SDK would print these to the console, outside our log.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** One configured model. A reply is whole or an error: a stream that breaks is asked for again. */
export class ModelClient {
  private readonly model: LanguageModel;

  constructor(readonly config: ModelConfig) {
    this.model = createLanguageModel(config);
  }

  async ask(
    request: ModelRequest,
    listener: ReplyListener,
    signal: AbortSignal,
  ): Promise<ModelReply> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.stream(request, listener, signal);
      } catch (cause) {
        signal.throwIfAborted();
        if (cause instanceof BxError) throw cause;
        const { error, retryInMs } = diagnose(cause, this.config, attempt);
        if (retryInMs === undefined) throw error;
        listener.onRetry();
        await sleep(retryInMs, null, { signal }).catch(() => signal.throwIfAborted());
      }
    }
  }

  private async stream(
    { system, messages, tools = [], wholeInputs }: ModelRequest,
    listener: ReplyListener,
    signal: AbortSignal,
  ): Promise<ModelReply> {
    const { maxOutputTokens, temperature, timeoutMs } = this.config;
    const stop = new AbortController();
    const silence = setTimeout(() => stop.abort(this.silenceError()), timeoutMs);
    const reply = new ReplyBuilder(maxOutputTokens, wholeInputs);

    try {
      const { stream } = streamText({
        model: this.model,
        instructions: system,
        messages,
        tools: tools.length > 0 ? toToolSet(tools) : undefined,
        maxOutputTokens,
        temperature,
        maxRetries: 0,
        abortSignal: AbortSignal.any([signal, stop.signal]),
        onError: () => undefined,
      });
      for await (const part of stream) {
        silence.refresh();
        reply.add(part);
        if (part.type === 'text-delta') listener.onText(part.text);
      }
      return reply.build();
    } catch (error) {
      throw stop.signal.aborted ? stop.signal.reason : error;
    } finally {
      clearTimeout(silence);
      stop.abort();
    }
  }

  private silenceError(): BxError {
    const { origin } = serverOf(this.config);
    const message = `The model server at ${origin} sent nothing for ${this.config.timeoutMs / 1000} s.`;
    return new BxError('model_unavailable', message);
  }
}

function toToolSet(tools: ModelTool[]): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => [
      name,
      { description, inputSchema: jsonSchema(inputSchema) },
    ]),
  );
}
