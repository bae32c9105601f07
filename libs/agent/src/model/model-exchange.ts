import type { Usage } from '@bx/contract';
import type { AssistantContent, ToolModelMessage } from 'ai';

export type ReplyPart = Extract<
  Exclude<AssistantContent, string>[number],
  { type: 'text' | 'reasoning' | 'tool-call' }
>;

/** Where a reply came from, which decides how much of it can be sent back. */
export interface Origin {
  /** The provider and the model. */
  model: string;
  /** A hash of all that the request held. */
  prefix: string;
}

export interface AssistantMessage {
  role: 'assistant';
  content: ReplyPart[];
  origin?: Origin;
}

export type ModelMessage = { role: 'user'; content: string } | AssistantMessage | ToolModelMessage;

export interface ModelRequest {
  system: string;
  messages: ModelMessage[];
  tools?: ModelTool[];
  /** Keep each call's input whole, not only its code and language. */
  wholeInputs?: boolean;
  /** The same for requests that extend one another, so that they reach the same cache. */
  cacheKey?: string;
}

export interface ModelTool {
  name: string;
  description: string;
  inputSchema: object;
}

export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
}

export interface ModelReply {
  text: string;
  toolCalls: ToolCall[];
  /** The text and the calls as they came, among the reasoning, with the provider's signatures. */
  content: ReplyPart[];
  origin: Origin;
  /** `cut_off` is by the output limit, and `out_of_context` by the conversation's length. */
  ending: 'complete' | 'cut_off' | 'out_of_context' | 'refused' | 'paused';
  /** Zero where the server reports none. */
  usage: Usage;
}

export interface ReplyListener {
  onText(text: string): void;
  /** The attempt failed, and what it said so far no longer counts. */
  onRetry(): void;
}
