import { ReplSession } from '@langchain/quickjs';
import { timed } from './figures.js';
import { PAGE_ROWS } from './order-lines.js';

const TIMEOUT_MS = 60_000;

type Tools = Record<string, (args: Record<string, string>) => Promise<unknown>>;

/** Runs cells in a new session of @langchain/quickjs, whose tools answer in JSON text. */
export async function timeLangChain(
  tools: Tools,
  cells: string[],
  expected: string,
): Promise<number> {
  const session = new ReplSession('bench', {
    tools: Object.entries(tools).map(([name, call]) => {
      const invoke = async (args: Record<string, string>): Promise<string> =>
        JSON.stringify(await call(args));
      return { name, invoke } as never;
    }),
  });
  return timed(expected, async () => {
    let result = '';
    for (const cell of cells) {
      const { value, error } = await session.eval(cell, TIMEOUT_MS);
      result = error?.message ?? String(value);
    }
    return result;
  }).finally(() => session.dispose());
}

export async function getJson(url: string, token = ''): Promise<unknown> {
  return (await fetch(url, { headers: { authorization: `Bearer ${token}` } })).json();
}

export async function getEveryPage(urlWithQuery: string, token?: string): Promise<unknown[]> {
  const rows: unknown[] = [];
  for (;;) {
    const page = await getJson(`${urlWithQuery}&offset=${rows.length}&limit=${PAGE_ROWS}`, token);
    const { total, results } = page as { total: number; results: unknown[] };
    if (rows.push(...results) >= total) return rows;
  }
}
