import type { ModelConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import type { ProviderMetadata, TextStreamPart, ToolSet } from 'ai';
import type { ModelReply, ReplyPart, ToolCall } from './model-exchange.js';
import { fieldOf } from './reasoning-field.js';
import { usageOf } from './usage.js';

const MAX_REPLY_CHARS = 2_000_000;
const TEXT_INPUTS = ['code', 'language', 'question'];

type StreamPart<Type = string> = Extract<TextStreamPart<ToolSet>, { type: Type }>;
type Words = { type: 'text' | 'reasoning'; text: string; providerOptions?: ProviderMetadata };
type Stage = 'start' | 'delta' | 'end';

interface Terms {
  outputTokens: number;
  prices: ModelConfig['prices'];
  wholeInputs?: boolean;
}

/** Gathers a stream's parts into a reply, in their order and with their signatures. */
export class ReplyBuilder {
  private readonly content: ReplyPart[] = [];
  private readonly toolCalls: ToolCall[] = [];
  private readonly open = new Map<string, Words>();
  private reasoningField: ProviderMetadata | undefined;
  private finish: StreamPart<'finish-step'> | undefined;
  private chars = 0;

  constructor(private readonly terms: Terms) {}

  add(part: StreamPart): void {
    switch (part.type) {
      case 'raw':
        this.reasoningField ??= fieldOf(part.rawValue);
        break;
      case 'text-start':
      case 'text-delta':
      case 'text-end':
        this.addWords('text', part);
        break;
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end':
        this.addWords('reasoning', part);
        break;
      case 'tool-input-delta':
        this.counted(part.delta);
        break;
      case 'tool-call':
        this.addCall(part);
        break;
      case 'finish-step':
        this.finish = part;
        break;
      case 'error':
        throw part.error;
      default:
    }
  }

  build(): Omit<ModelReply, 'origin'> {
    const { finish, toolCalls } = this;
    // The Responses API gives a reason of its own only for a reply that is incomplete.
    const hasEnded =
      finish?.rawFinishReason ?? /^(stop|tool-calls)$/.test(finish?.finishReason ?? '');
    if (!finish || !hasEnded || finish.finishReason === 'error') {
      throw new Error('the reply broke off before its end');
    }
    const text = this.content.map((part) => (part.type === 'text' ? part.text : '')).join('');
    // Anthropic refuses a blank block, although it may write one.
    const content = this.content.filter(
      (part) => part.type !== 'text' || part.text.trim() || part.providerOptions,
    );
    const usage = usageOf(finish.usage, this.terms.prices);
    return { text, toolCalls, content, usage, ending: this.endingOf(finish) };
  }

  private addWords(type: Words['type'], part: StreamPart<`${Words['type']}-${Stage}`>): void {
    const key = `${type} ${part.id}`;
    let words = this.open.get(key);
    if (!words) {
      words = { type, text: '' };
      this.open.set(key, words);
      this.content.push(words);
    }
    if ('text' in part) words.text += this.counted(part.text);
    const metadata = (type === 'reasoning' && this.reasoningField) || part.providerMetadata;
    if (metadata) words.providerOptions = metadata;
    if (part.type.endsWith('-end')) this.open.delete(key);
  }

  private addCall(call: StreamPart<'tool-call'>): void {
    const { toolCallId, toolName, providerMetadata: providerOptions } = call;
    // Some servers give every call the same id, and each needs its own result.
    const isTaken = this.toolCalls.some(({ id }) => id === toolCallId);
    const id = isTaken ? `${toolCallId}_${this.toolCalls.length}` : toolCallId;
    const input: unknown = this.terms.wholeInputs ? call.input : knownInput(call.input);
    this.toolCalls.push({ id, name: toolName, input });
    this.content.push({ type: 'tool-call', toolCallId: id, toolName, input, providerOptions });
  }

  private endingOf(finish: StreamPart<'finish-step'>): ModelReply['ending'] {
    const { finishReason, rawFinishReason = '', usage } = finish;
    if (rawFinishReason === 'model_context_window_exceeded') return 'out_of_context';
    // vLLM can report `tool_calls` for a call that the limit cut short.
    const usedEveryToken = (usage.outputTokens ?? 0) >= this.terms.outputTokens;
    if (finishReason === 'length' || usedEveryToken) return 'cut_off';
    if (finishReason === 'content-filter') return 'refused';
    if (rawFinishReason === 'pause_turn') return 'paused';
    // DeepSeek and vLLM end a reply this way when the server itself gave up on it.
    return /^(abort|insufficient_system_resource)$/.test(rawFinishReason) ? 'cut_off' : 'complete';
  }

  private counted(text: string): string {
    if ((this.chars += text.length) <= MAX_REPLY_CHARS) return text;
    throw new BxError('model_error', `The model's reply is over ${MAX_REPLY_CHARS} characters.`);
  }
}

/** A reply is stored, and the rest of an input could be nested too deeply to be read back. */
function knownInput(input: unknown): Record<string, unknown> {
  const entries = Object.entries(Object(input) as Record<string, unknown>);
  const kept = entries.filter(([name, value]) =>
    name === 'choices'
      ? Array.isArray(value) && value.every((choice) => typeof choice !== 'object')
      : TEXT_INPUTS.includes(name) && typeof value === 'string',
  );
  return Object.fromEntries(kept);
}
