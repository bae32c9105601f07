import type { ModelMessage, ProviderMetadata } from 'ai';

export type { ModelMessage };

export interface ModelRequest {
  system: string;
  messages: ModelMessage[];
  tools?: ModelTool[];
  /** Keep each call's input whole, not only its code and language. */
  wholeInputs?: boolean;
}

export interface ModelTool {
  name: string;
  description: string;
  inputSchema: object;
}

export interface ModelReply {
  text: string;
  /** Reasoning that came in its own field. Some providers need it back with their tool calls. */
  reasoning: { text: string; metadata?: ProviderMetadata }[];
  toolCalls: { id: string; name: string; input: unknown; metadata?: ProviderMetadata }[];
  ending: 'complete' | 'cut_off' | 'refused' | 'paused';
  inputTokens?: number;
  outputTokens?: number;
}

export interface ReplyListener {
  onText(text: string): void;
  /** The attempt failed, and what it said so far no longer counts. */
  onRetry(): void;
}
