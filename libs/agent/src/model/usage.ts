import type { ModelConfig } from '@bx/config';
import type { Usage } from '@bx/contract';
import type { LanguageModelUsage } from 'ai';

export function usageOf(reported: LanguageModelUsage, prices: ModelConfig['prices']): Usage {
  const { inputTokens = 0, outputTokens = 0 } = reported;
  const { cacheReadTokens: read = 0, cacheWriteTokens: written = 0 } = reported.inputTokenDetails;
  const millionths =
    prices &&
    (inputTokens - read - written) * prices.input +
      read * (prices.cachedInput ?? prices.input) +
      written * (prices.cacheWrite ?? prices.input) +
      outputTokens * prices.output;
  return {
    inputTokens,
    outputTokens,
    ...(read > 0 && { cachedInputTokens: read }),
    ...(written > 0 && { cacheWriteTokens: written }),
    ...(millionths !== undefined && { cost: rounded(millionths / 1e6) }),
  };
}

export function addUsage(total: Usage, more: Usage): Usage {
  const sum = { ...total };
  for (const [name, amount] of Object.entries(more) as [keyof Usage, number][]) {
    sum[name] = rounded((sum[name] ?? 0) + amount);
  }
  return sum;
}

/** Drops the noise of binary fractions, far below any price. */
function rounded(amount: number): number {
  return Number(amount.toFixed(10));
}
