import { serve } from '../support/http-server.js';
import { fenced } from '../support/model-server.js';
import { cellsOf, type PlannedRun } from './workload.js';

/**
 * A scripted model whose reply depends only on the request, so that any orchestrator may ask at
 * any time. It repairs a failed cell by sending the same code again.
 */
export async function startStatelessModel(plan: PlannedRun[]) {
  const { url, requests } = await serve(({ body }, response) => {
    requests.length = 0;
    const messages: { role: string; content: string }[] = JSON.parse(body).messages;
    const told = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
    const name = /run \d+/.exec(told[0]!)![0];
    const outcomes = told
      .filter((text) => !/^Error \(/m.test(text))
      .flatMap((text) => /^outcomes: (.*)$/m.exec(text)?.[1] ?? []);

    const code = cellsOf(plan.find((run) => run.name === name)!)[outcomes.length];
    const delta = { role: 'assistant', content: code ? fenced(code) : outcomes.at(-1) };
    const chunk = { id: 'c', choices: [{ index: 0, delta, finish_reason: 'stop' }] };
    response.setHeader('content-type', 'text/event-stream');
    return `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`;
  });
  return { baseUrl: `${url}/v1`, model: 'stand-in', actions: 'fence' };
}
