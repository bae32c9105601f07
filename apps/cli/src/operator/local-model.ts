import { type Environment, type ModelConfig, modelSchema } from '@bx/config';
import { BxError } from '@bx/contract';
import type { DataDir } from '../local/data-dir.js';
import { LLAMA_CONTEXT_TOKENS, startLlama } from '../local/llama.js';
import { print } from '../terminal.js';
import type { Lifetime } from './lifetime.js';

/** Serves the file that the launcher downloaded, for `--model local`. */
export async function startLocalModel(
  lifetime: Lifetime,
  dataDir: DataDir,
  { BX_LOCAL_MODEL: file }: Environment,
): Promise<ModelConfig> {
  if (!file) {
    const message = 'Start bx through bin/bx, which downloads the model, or set BX_LOCAL_MODEL.';
    throw new BxError('invalid_config', message);
  }
  const { url, model, apiKey } = await lifetime.add(startLlama(file, dataDir.runtime));
  print(`llama.cpp serves ${model} at ${url}. Its key is in ${dataDir.runtime}/llama.key.`);
  return modelSchema.parse({
    baseUrl: url,
    model,
    apiKey,
    actions: 'fence',
    coaching: true,
    temperature: 0,
    contextTokens: LLAMA_CONTEXT_TOKENS,
    maxOutputTokens: 700,
    // A CPU may read a long prompt for minutes before the first word.
    timeoutMs: 900_000,
  });
}
