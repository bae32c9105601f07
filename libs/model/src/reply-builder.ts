import { BxError } from '@bx/errors';
import type { TextStreamPart, ToolSet } from 'ai';
import type { ModelReply } from './model-exchange.js';

const MAX_REPLY_CHARS = 2_000_000;

type Finish = Extract<TextStreamPart<ToolSet>, { type: 'finish-step' }>;

/** Gathers a stream's parts into a reply. */
export class ReplyBuilder {
  private readonly reply: Omit<ModelReply, 'ending'> = { text: '', reasoning: [], toolCalls: [] };
  private finish: Finish | undefined;
  private chars = 0;

  constructor(
    private readonly maxOutputTokens: number,
    private readonly wholeInputs = false,
  ) {}

  add(part: TextStreamPart<ToolSet>): void {
    const { reply } = this;
    const thought = reply.reasoning.at(-1);
    switch (part.type) {
      case 'text-delta':
        reply.text += this.counted(part.text);
        break;
      case 'reasoning-start':
        reply.reasoning.push({ text: '', metadata: part.providerMetadata });
        break;
      case 'reasoning-delta':
        if (!thought) break;
        thought.text += this.counted(part.text);
        thought.metadata = part.providerMetadata ?? thought.metadata;
        break;
      case 'tool-input-delta':
        this.counted(part.delta);
        break;
      case 'tool-call': {
        const { toolCallId: id, toolName: name, providerMetadata: metadata } = part;
        const input: unknown = this.wholeInputs ? part.input : codeInput(part.input);
        reply.toolCalls.push({ id, name, input, metadata });
        break;
      }
      case 'finish-step':
        this.finish = part;
        break;
      case 'error':
        throw part.error;
      default:
    }
  }

  build(): ModelReply {
    const { finish } = this;
    if (!finish?.rawFinishReason || finish.finishReason === 'error') {
      throw new Error('the reply broke off before its end');
    }
    const { inputTokens, outputTokens } = finish.usage;
    return { ...this.reply, ending: this.endingOf(finish), inputTokens, outputTokens };
  }

  private endingOf({ finishReason, rawFinishReason, usage }: Finish): ModelReply['ending'] {
    // vLLM can report `tool_calls` for a call that the limit cut short.
    const usedEveryToken = (usage.outputTokens ?? 0) >= this.maxOutputTokens;
    if (finishReason === 'length' || usedEveryToken) return 'cut_off';
    if (finishReason === 'content-filter') return 'refused';
    if (rawFinishReason === 'pause_turn') return 'paused';
    // DeepSeek and vLLM end a reply this way when the server itself gave up on it.
    if (/^(abort|insufficient_system_resource)$/.test(rawFinishReason ?? '')) return 'cut_off';
    return 'complete';
  }

  private counted(text: string): string {
    if ((this.chars += text.length) <= MAX_REPLY_CHARS) return text;
    throw new BxError('model_error', `The model's reply is over ${MAX_REPLY_CHARS} characters.`);
  }
}

/** A reply is stored, and the rest of an input could be nested too deeply to be read back. */
function codeInput(input: unknown): Record<string, string> {
  const { code, language } = (input ?? {}) as Record<string, unknown>;
  return {
    ...(typeof code === 'string' && { code }),
    ...(typeof language === 'string' && { language }),
  };
}
