// bx as a tool of the AI SDK: node ai-sdk.ts AGENT "QUESTION"
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { stepCountIs, streamText, tool } from 'ai';
import { z } from 'zod';
import { openCodeSession } from './code-session.ts';

const [agent, prompt] = process.argv.slice(2);
const { BX_MODEL_URL: baseURL, BX_MODEL: model, BX_MODEL_KEY: apiKey } = process.env;
if (!agent || !prompt || !baseURL || !model) {
  throw new Error('Give an agent and a question, and set BX_MODEL_URL and BX_MODEL.');
}

await using session = await openCodeSession(agent);

const runCode = tool({
  description: session.description,
  inputSchema: z.object({ code: z.string() }),
  execute: ({ code }, { abortSignal }) => session.run(code, abortSignal),
});

const result = streamText({
  model: createOpenAICompatible({ name: 'model', baseURL, apiKey })(model),
  tools: { run_code: runCode },
  stopWhen: stepCountIs(8),
  prompt,
});
console.log(await result.text);
