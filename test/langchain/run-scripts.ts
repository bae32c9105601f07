// Runs scripts on @langchain/quickjs, with tools that call the same systems as bx's connectors.

import { ReplSession } from '@langchain/quickjs';

const { erpUrl, booksUrl, token, scripts } = JSON.parse(process.argv[2]!);

function tool(name: string, urlOf: (input: { id?: number }) => string) {
  async function invoke(input: { id?: number }) {
    const response = await fetch(urlOf(input), { headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return response.text();
  }
  return { name, invoke } as never;
}

const options = {
  tools: [
    tool('get_order', ({ id }) => `${erpUrl}/orders/${id}`),
    tool('get_lines', () => `${booksUrl}/lines`),
    tool('get_rate', () => `${booksUrl}/flaky`),
  ],
  subagentBridge: {
    maxConcurrency: 8,
    dispatch: async ({ description }: { description: string }) => ({
      subject: description.replace('Review ', ''),
    }),
  },
};

const results = [];
for (const { title, cells } of scripts) {
  const session = new ReplSession(title, options);
  const ofScript = [];
  for (const code of cells) {
    const { value = null, logs, error } = await session.eval(code, 60_000);
    ofScript.push({ value, stdout: logs.map((line) => `${line}\n`).join(''), error });
  }
  results.push(ofScript);
}
console.log(JSON.stringify(results));
