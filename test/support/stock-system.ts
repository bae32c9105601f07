import { serve } from './http-server.js';
import { scratchFile } from './scratch.js';

const DOCUMENT = `
openapi: 3.0.3
paths:
  /parts/{id}:
    parameters: [{ name: id, in: path, schema: { type: integer } }]
    get: { operationId: get_part }
    patch: { operationId: update_part, requestBody: &body { content: { application/json: {} } } }
  /moves:
    get: { operationId: list_moves }
    post: { operationId: create_move, requestBody: *body }
`;

/** What goes wrong with one write. */
export type Fault = 'lose request' | 'lose reply' | 'none' | number;

/** A business system with ETags and idempotency keys, whose own ledger says what was applied. */
export async function stockSystem() {
  const parts = new Map<number, Record<string, unknown>>();
  const partAt = (id: number) => parts.get(id) ?? { id, price: 10, cost: 7, version: 1 };
  const system = { applied: [] as Record<string, unknown>[], faults: [] as Fault[], parts, partAt };
  const answers = new Map<unknown, object>();

  const { url, requests } = await serve(({ method, url, headers, body }, response) => {
    const id = Number(url.pathname.split('/')[2]);
    const etag = `"${partAt(id).version}"`;
    if (method === 'GET')
      return id ? (response.setHeader('etag', etag), partAt(id)) : system.applied;

    const fault = system.faults.shift();
    if (typeof fault === 'number') return void response.writeHead(fault).end();
    if (fault === 'lose request') return void response.destroy();
    const key = headers['idempotency-key'];
    let answer = key ? answers.get(key) : undefined;
    if (!answer) {
      if ((headers['if-match'] ?? etag) !== etag) return void response.writeHead(412).end();
      answer = {
        ...(id ? partAt(id) : {}),
        ...JSON.parse(body),
        version: Number(partAt(id).version) + 1,
      } as object;
      if (id) parts.set(id, { ...answer });
      system.applied.push({ ...answer });
      answers.set(key, answer);
    }
    return fault === 'lose reply' ? void response.destroy() : answer;
  });

  const connector = { openapi: scratchFile('stock.yaml', DOCUMENT), baseUrl: url };
  return Object.assign(system, { connector, requests });
}
