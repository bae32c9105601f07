import type { ModelConfig } from '@bx/config';
import type { LanguageModel, ProviderMetadata } from 'ai';
import type { ModelRequest } from '../model-exchange.js';

export interface Connection {
  /** Without its query, which `fetch` puts back. */
  baseURL: string | undefined;
  apiKey: string;
  headers: Record<string, string>;
  fetch: typeof fetch;
}

/** What bx must know of a provider, beyond what its package in the AI SDK does. */
export interface Provider {
  /** Its path also completes a `baseUrl` that has none. */
  defaultUrl?: string;
  /** Imports the package, so that a process loads only those that its config names. */
  connect(connection: Connection, config: ModelConfig): Promise<LanguageModel>;
  options?(request: ModelRequest, config: ModelConfig): ProviderMetadata;
  /** How to ask for caching, where it does not happen by itself. */
  cacheMarks?: Partial<Record<'request' | 'system' | 'lastMessage', ProviderMetadata>>;
  /** It refuses reasoning that is given back after anything before it has changed. */
  bindsReasoning?: boolean;
  /** The body cannot be edited on its way out, so `options` must carry `extraBody`. */
  signsBody?: boolean;
}
