import { BxClient, type Cell } from 'bx';

const MAX_RESULT_CHARS = 4000;

export interface CodeSession extends AsyncDisposable {
  /** A tool description that lists what this key may call. */
  description: string;
  run(code: string, signal?: AbortSignal): Promise<string>;
}

/** One bx session, in the shape that any framework's tool needs. */
export async function openCodeSession(agent: string): Promise<CodeSession> {
  const bx = new BxClient(process.env.BX_URL ?? 'http://127.0.0.1:8080', process.env.BX_API_KEY);
  const operations = await bx.catalogPage({ agent, limit: 50 });
  const session = await bx.createSession(agent);

  return {
    description: [
      'Runs Python with pandas, and returns what it printed. Variables are kept between calls.',
      'bx.search("words") finds more operations than these:',
      ...operations.items.map(({ signature, summary }) => `${signature}  # ${summary}`),
    ].join('\n'),

    async run(code, signal) {
      const { id } = await bx.execute(session.id, code, { language: 'python', wait: false });
      for await (const event of bx.cellEvents(id, { signal })) {
        if (event.type === 'cell.waiting') console.error(`Waiting for ${awaited(event.cell)}`);
        if (event.type === 'cell.finished') return describe(event.cell);
      }
      return describe(await bx.cancelCell(id));
    },

    [Symbol.asyncDispose]: () => bx.endSession(session.id),
  };
}

function awaited({ approvalId, requests = [] }: Cell): string {
  return approvalId ?? requests.map((one) => `${one.id}: ${JSON.stringify(one.arguments)}`).join();
}

/** The model must learn of writes that went out, or its repair of the code would repeat them. */
function describe({ stdout, valueText = '', error, changes }: Cell): string {
  const output = stdout + valueText;
  return [
    output.length > MAX_RESULT_CHARS ? `${output.slice(0, MAX_RESULT_CHARS)}\n[cut]` : output,
    ...changes.map(({ operation, status }) => `Write ${operation}: ${status}`),
    error && `Error (${error.code}): ${error.message}`,
  ]
    .filter(Boolean)
    .join('\n');
}
