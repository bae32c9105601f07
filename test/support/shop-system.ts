import { serve } from './http-server.js';
import { scratchFile } from './scratch.js';

const DOCUMENT = `
openapi: 3.0.3
paths:
  /items/{id}:
    parameters: [&id { name: id, in: path, required: true, schema: { type: integer } }]
    get: { operationId: get_item }
    patch:
      operationId: update_item
      parameters: [{ name: Idempotency-Key, in: header, schema: { type: string } }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                displayName: { type: string, nullable: true }
                password: { type: string, nullable: true }
                unitCost: { type: number, nullable: true }
                address: { type: object }
    put:
      operationId: wrap_item
      requestBody:
        content:
          application/json:
            schema: { type: object, properties: { data: { type: object }, item: { type: object } } }
  /items/{id}/notes:
    parameters: [*id]
    post: { operationId: add_note, requestBody: { content: { application/json: {} } } }
  /items/{id}/notes/{noteId}:
    parameters: [*id, { name: noteId, in: path, required: true, schema: { type: integer } }]
    get: { operationId: get_note }
    delete: { operationId: delete_note }
`;

const ITEM =
  '{"id":1,"displayName":"Bolt","unitCost":12345678901234567.89,"address":{"city":"Bonn","zip":"53111"}}';

type Fields = Record<string, unknown>;

/** Keeps every digit of a number that a double would round. */
function parse(text: string): Fields {
  const { rawJSON } = JSON as unknown as { rawJSON: (text: string) => unknown };
  return JSON.parse(text, (_key, value, context?: { source: string }) =>
    typeof value === 'number' && value > 2 ** 53 ? rawJSON(context!.source) : value,
  );
}

function mergePatch(record: Fields, patch: Fields) {
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) delete record[name];
    else if (name === 'address') mergePatch(record.address as Fields, value as Fields);
    else record[name] = value;
  }
  return record;
}

/** One item and its notes, in camelCase. A PATCH merges, and a PUT has its record in an envelope. */
export async function shopSystem() {
  const records = new Map<string, Fields>();
  const usedKeys = new Set<unknown>();
  const system = {
    records,
    /** The key around each record that it shows, and any key beside that. */
    envelope: '',
    stored: () => parse(JSON.stringify(Object.fromEntries(records))),
    reset() {
      system.envelope = '';
      records.clear();
      usedKeys.clear();
      records.set('/items/1', parse(ITEM));
    },
  };

  const { url } = await serve(({ method, url: { pathname }, headers, body }, response) => {
    const [key, beside] = system.envelope.split(' ');
    const given = parse(body || '{}');
    const path = method === 'POST' ? `${pathname}/2` : pathname;
    if (method === 'POST') records.set(path, { id: 2, ...given });
    if (!records.has(path)) return void response.writeHead(404).end();
    if (method === 'DELETE') return void response.writeHead(records.delete(path) ? 204 : 404).end();

    if (method === 'PUT') records.set(path, { id: 1, ...(given[key!] as Fields) });
    const once = headers['idempotency-key'] ?? {};
    if (method === 'PATCH' && !usedKeys.has(once)) mergePatch(records.get(path)!, given);
    usedKeys.add(once);
    const { password: _password, ...shown } = records.get(path)!;
    return key ? { [key]: shown, ...(beside && { [beside]: { page: 1 } }) } : shown;
  });

  const note = { path: '/items/1/notes/:id', parameters: { id: 'integer' } };
  const declared = {
    baseUrl: url,
    http: {
      get_item: { effect: 'read', path: '/items/:id', parameters: { id: 'integer' } },
      set_cost: {
        effect: 'write',
        method: 'PATCH',
        path: '/items/:id',
        parameters: { id: 'integer', cost: 'number' },
        body: { unitCost: ':cost' },
      },
      add_note: { effect: 'write', path: '/items/1/notes', body: { text: ':text' } },
      get_note: { effect: 'read', ...note },
      delete_note: { effect: 'write', method: 'DELETE', ...note },
    },
    undo: { add_note: { operation: 'delete_note', arguments: { id: 'result.id' } } },
  };
  const connector = { openapi: scratchFile('shop.yaml', DOCUMENT), baseUrl: url };
  return Object.assign(system, { connector, declared });
}
