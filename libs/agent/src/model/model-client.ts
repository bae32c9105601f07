import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import { type Dialect, dialectAfter, dialectToKeep, usualDialect } from './dialect.js';
import type { ModelReply, ModelRequest, ReplyListener } from './model-exchange.js';
import { failureOf, retryDelayMs } from './model-failure.js';
import { refusalOf } from './refusal.js';
import { streamReply } from './stream-reply.js';
import { estimateTokens } from './token-estimate.js';

/** One configured model. A reply is whole or an error: a stream that breaks is asked for again. */
export class ModelClient {
  /** The form of request that the server last accepted. */
  private dialect: Dialect;

  constructor(readonly config: ModelConfig) {
    this.dialect = usualDialect(config);
  }

  get outputTokens(): number {
    return this.dialect.outputTokens;
  }

  async ask(
    request: ModelRequest,
    signal: AbortSignal,
    listener?: ReplyListener,
  ): Promise<ModelReply> {
    const { config } = this;
    const onText = (text: string): void => listener?.onText(text);
    let { dialect } = this;
    for (let retries = 0; ;) {
      try {
        const reply = await streamReply(request, { config, dialect, onText, signal });
        this.dialect = dialectToKeep(this.dialect, dialect, reply.usage.inputTokens);
        return reply;
      } catch (cause) {
        signal.throwIfAborted();
        listener?.onRetry();
        if (cause instanceof BxError) throw cause;
        const refusal = refusalOf(cause);
        const next = dialectAfter(dialect, refusal, estimateTokens(JSON.stringify(request)));
        if (next) {
          dialect = next;
          continue;
        }
        const delay = retries < config.retries ? retryDelayMs(refusal, retries++) : undefined;
        if (delay === undefined) throw failureOf(refusal, config);
        await sleep(delay, null, { signal }).catch(() => signal.throwIfAborted());
      }
    }
  }
}
