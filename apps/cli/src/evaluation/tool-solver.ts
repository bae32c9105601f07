import { addUsage, ModelClient, type ModelMessage } from '@bx/agent';
import type { BxClient } from '@bx/client';
import type { ModelConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import type { Attempt, Solver } from './attempt.js';
import { OperationTools } from './operation-tools.js';
import { DIALECTS } from './tool-dialects.js';

export interface Baseline {
  agent: string;
  model: ModelConfig;
  instructions?: string;
  maxTurns: number;
  pageRows: number;
}

/** The baseline: the model calls operations as JSON tools, and reads their results itself. */
export async function toolSolver(client: BxClient, baseline: Baseline): Promise<Solver> {
  const tools = await OperationTools.of(client, baseline.agent, baseline.pageRows);
  const model = new ModelClient(baseline.model);
  const dialect = DIALECTS[baseline.model.actions];
  const offer = dialect.offer(systemPrompt(baseline), tools.definitions);

  async function converse(question: string, attempt: Attempt): Promise<string> {
    const messages: ModelMessage[] = [{ role: 'user', content: question }];
    while (attempt.turns < baseline.maxTurns) {
      const reply = await model.ask({ ...offer, messages }, new AbortController().signal);
      attempt.turns++;
      attempt.usage = addUsage(attempt.usage, reply.usage);

      const results = [];
      for (const call of dialect.callsIn(reply)) {
        const { text, failed } = await tools.call(attempt.sessionId, call.name, call.input);
        attempt.repaired ||= failed;
        results.push({ ...call, text });
      }
      if (results.length === 0) return reply.text;
      messages.push(...dialect.exchange(reply, results));
    }
    throw new BxError('step_limit', `There was no answer in ${baseline.maxTurns} turns.`);
  }

  return async (question) => {
    const { id: sessionId } = await client.createSession(baseline.agent);
    const usage = { inputTokens: 0, outputTokens: 0 };
    const attempt: Attempt = { sessionId, usage, turns: 0, repaired: false };
    try {
      attempt.answer = await converse(question, attempt);
    } catch (error) {
      if (!(error instanceof BxError)) throw error;
      attempt.error = error.code;
    }
    await client.endSession(sessionId);
    return attempt;
  };
}

function systemPrompt({ instructions }: Baseline): string {
  const today = new Date().toISOString().slice(0, 10);
  return [
    `You answer questions about a company's systems by calling tools. Today is ${today}.`,
    'Every figure must come from their results. Never invent data.',
    'Use only the filters that the question states, and leave out the arguments that you do not need.',
    'A list comes in pages, and its total counts the rows of all of them. If the answer depends on rows that you have not seen, ask for the next page.',
    'When you have the answer, reply with it, briefly, and call no tool.',
    instructions,
  ]
    .filter(Boolean)
    .join('\n');
}
