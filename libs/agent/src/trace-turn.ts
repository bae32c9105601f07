import { BxError } from '@bx/contract';
import { describeSpan, inSpan, type Metrics } from '@bx/runtime';
import type { ModelReply } from './model/model-exchange.js';

/** Times and traces one model turn, with its retries. */
export function traceTurn(
  metrics: Metrics,
  model: string,
  turn: () => Promise<ModelReply>,
): Promise<ModelReply> {
  const stopTimer = metrics.modelSeconds.startTimer({ model });
  const attributes = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': model };

  return inSpan('model', { kind: 'client', attributes }, async () => {
    try {
      const reply = await turn();
      stopTimer({ outcome: 'ok' });
      describeSpan({
        'gen_ai.usage.input_tokens': reply.usage.inputTokens,
        'gen_ai.usage.cache_read.input_tokens': reply.usage.cachedInputTokens,
        'gen_ai.usage.output_tokens': reply.usage.outputTokens,
      });
      return reply;
    } catch (error) {
      const isModelsFault = error instanceof BxError && error.code.startsWith('model_');
      stopTimer({ outcome: isModelsFault ? 'failed' : 'stopped' });
      throw error;
    }
  });
}
