// bx as a tool of LangGraph: node langgraph.ts AGENT "QUESTION"
import { tool } from '@langchain/core/tools';
import { MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { ChatOpenAI } from '@langchain/openai';
import { z } from 'zod';
import { openCodeSession } from './code-session.ts';

const [agent, prompt] = process.argv.slice(2);
const { BX_MODEL_URL: baseURL, BX_MODEL: model, BX_MODEL_KEY: apiKey = 'none' } = process.env;
if (!agent || !prompt || !baseURL || !model) {
  throw new Error('Give an agent and a question, and set BX_MODEL_URL and BX_MODEL.');
}

await using session = await openCodeSession(agent);

const runCode = tool(({ code }, { signal }) => session.run(code, signal), {
  name: 'run_code',
  description: session.description,
  schema: z.object({ code: z.string() }),
});

const chat = new ChatOpenAI({ model, apiKey, configuration: { baseURL } });
const withTools = chat.bindTools([runCode]);

const graph = new StateGraph(MessagesAnnotation)
  .addNode('model', async ({ messages }) => ({ messages: [await withTools.invoke(messages)] }))
  .addNode('tools', new ToolNode([runCode]))
  .addEdge(START, 'model')
  .addConditionalEdges('model', toolsCondition)
  .addEdge('tools', 'model')
  .compile();

const { messages } = await graph.invoke({ messages: [{ role: 'user', content: prompt }] });
console.log(messages.at(-1)?.text);
