import { BxError } from '@bx/errors';
import type { Metrics } from '@bx/metrics';
import type { ModelReply } from '@bx/model';
import { describeSpan, inSpan } from '@bx/tracing';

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
