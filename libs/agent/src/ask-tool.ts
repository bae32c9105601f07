import type { Language } from '@bx/config';
import { z } from 'zod';
import type { ModelTool } from './model/model-exchange.js';

export const ASK_TOOL = {
  name: 'ask_user',
  description: 'Asks the user what only they can tell you, and returns their answer.',
  inputSchema: {
    type: 'object',
    properties: {
      question: { type: 'string' },
      choices: { type: 'array', items: { type: 'string' } },
    },
    required: ['question'],
  },
} satisfies ModelTool;

const inputSchema = z.object({
  question: z.string().regex(/\S/),
  choices: z.array(z.union([z.string(), z.number()])).nullish(),
});

/** The question becomes a cell, and so waits, is audited and is resumed as any other does. */
export function codeToAsk(input: unknown, language: Language): string | undefined {
  const { data } = inputSchema.safeParse(input);
  if (!data) return undefined;
  const question = JSON.stringify(data.question);
  const choices = data.choices?.length ? JSON.stringify(data.choices) : undefined;
  return language === 'python'
    ? `bx.ask(${question}${choices ? `, choices=${choices}` : ''})`
    : `await bx.ask(${question}${choices ? `, { choices: ${choices} }` : ''})`;
}
