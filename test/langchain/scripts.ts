import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ERP_TOKEN } from '../support/demo-erp.js';
import { serve } from '../support/http-server.js';

/** In LangChain's style: tools answer with JSON text, and `task` starts a subagent. */
export const LANGCHAIN_SCRIPTS = [
  {
    title: 'tools in a loop',
    cells: [
      `const statuses = [];
for (const id of [1, 2, 3]) {
  const order = JSON.parse(await tools.getOrder({ id }));
  console.log("order", order.order_id, order.status);
  statuses.push(order.status);
}
statuses`,
    ],
  },
  {
    title: 'Promise.all, and state between cells',
    cells: [
      `const replies = await Promise.all([4, 5, 6, 7].map((id) => tools.getOrder({ id })));
const orders = replies.map((text) => JSON.parse(text));
function countBy(rows, key) {
  return rows.reduce((counts, row) => ({ ...counts, [row[key]]: (counts[row[key]] ?? 0) + 1 }), {});
}`,
      'const orders = JSON.parse(await tools.getLines({})).map(({ n }) => ({ odd: n % 2 }))',
      '[countBy(orders, "odd"), countBy(replies.map((text) => JSON.parse(text)), "status")]',
    ],
  },
  {
    title: 'retries, in TypeScript',
    cells: [
      `interface Rate { rate: number }
async function withRetries<T>(attempt: () => Promise<T>, times: number): Promise<[T, number]> {
  for (let tried = 1; ; tried++) {
    try {
      return [await attempt(), tried];
    } catch (error) {
      if (tried === times) throw error;
    }
  }
}
const [text, tried] = await withRetries(() => tools.getRate({}), 5);
({ rate: (JSON.parse(text) as Rate).rate, tried });`,
    ],
  },
  {
    title: 'a fan-out of tasks',
    cells: [
      `const responseSchema = { type: "object", properties: { subject: { type: "string" } }, required: ["subject"] };
const reviews = await Promise.all(["bolts", "nuts", "washers"].map((part) =>
  task({ description: "Review " + part, subagentType: "reviewer", responseSchema })));
reviews.map(({ subject }) => subject)`,
    ],
  },
];

/** For each script, each cell's value and output. The library is too large to load under Jest. */
export async function runOnLangChain(urls: { erpUrl: string; booksUrl: string }) {
  const job = JSON.stringify({ ...urls, token: ERP_TOKEN, scripts: LANGCHAIN_SCRIPTS });
  const runner = join(process.cwd(), 'test/langchain/run-scripts.ts');
  const { stdout } = await promisify(execFile)(process.execPath, [runner, job]);
  return JSON.parse(stdout) as unknown[][];
}

/** A scripted model that answers "Review X" with `{"subject":"X"}`, in whatever order it is asked. */
export function standInReviewer() {
  return serve(({ body }, response) => {
    const content = JSON.stringify({ subject: /Review (bolts|nuts|washers)/.exec(body)?.[1] });
    const chunk = { id: 'c', choices: [{ index: 0, delta: { content }, finish_reason: 'stop' }] };
    response.setHeader('content-type', 'text/event-stream');
    return `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`;
  });
}
