import type { ModelConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import { type Acting, codeTool, howToAct } from './code-tool.js';
import { toMessages, type Turn } from './conversation.js';
import { ModelClient } from './model/model-client.js';
import type { ModelReply } from './model/model-exchange.js';
import { interpretReply } from './reply/interpret-reply.js';

const GOAL = 'What is 1234 * 5678? Run code to work it out.';
const OUTPUT = 'Output:\n7006652';

const IF_UNAVAILABLE =
  'If it cannot be reached, check baseUrl and the network. If it is often down, set a `fallback`.';
const IF_NO_CODE = {
  tool: "Turn on the server's parsing of tool calls, or set `actions: fence`.",
  fence: 'Set `actions: tool` if the server has tool calls, or choose a stronger model.',
};

/**
 * Asks for code and gives back its result, as a run's first two turns do. The second is where most
 * servers object. No code runs. Throws what to change.
 */
export async function tryModel(config: ModelConfig, signal: AbortSignal): Promise<void> {
  const model = new ModelClient(config);
  const acting: Acting = { toolName: 'execute_code', languages: ['python'], mode: config.actions };
  const system = `You reach goals by writing Python. ${howToAct(acting)}`;
  const tools = acting.mode === 'tool' ? [codeTool(acting)] : undefined;
  const turns: Turn[] = [{ kind: 'goal', text: GOAL }];
  const ask = async (ordinal: string): Promise<ModelReply> => {
    const fail = (problem: string): BxError =>
      new BxError('model_error', `The ${ordinal} turn failed. ${problem}`);
    const reply = await model
      .ask({ system, tools, messages: toMessages(turns) }, signal)
      .catch((error: unknown) => {
        if (!(error instanceof BxError)) throw error;
        const isAway = error.code === 'model_unavailable';
        throw fail(isAway ? `${error.message}\n${IF_UNAVAILABLE}` : error.message);
      });
    if (reply.ending !== 'cut_off') return reply;
    throw fail(`The reply was cut off at ${model.outputTokens} tokens. Raise maxOutputTokens.`);
  };

  const first = interpretReply(await ask('first'), acting, turns);
  if (first.kind !== 'act' || first.turn.actions[0]?.problem) {
    const message = `Asked to run code, the model did not. ${IF_NO_CODE[acting.mode]}`;
    throw new BxError('model_reply_unusable', message);
  }
  const observations = first.turn.actions.map(() => ({ text: OUTPUT, evidence: [] }));
  turns.push(first.turn, { kind: 'results', observations });

  const second = interpretReply(await ask('second'), acting, turns);
  if (second.kind === 'unusable') {
    const message = `Given its code's output, the model's reply ${second.problem}.`;
    throw new BxError('model_reply_unusable', message);
  }
}
