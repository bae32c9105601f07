import { serve } from './http-server.js';
import { scratchFile } from './scratch.js';

const DOCUMENT = `
openapi: 3.0.3
paths:
  /people:
    get:
      operationId: get_people
      parameters:
        - { name: offset, in: query, schema: { type: integer } }
        - { name: limit, in: query, schema: { type: integer } }
        - { name: iban, in: query, schema: { type: string, pattern: '^DE[0-9]+$' } }
        - { name: $orderby, in: query, schema: { type: string } }
      responses:
        200:
          content:
            application/json: { schema: { type: array, items: &person { type: object, properties: { bonus: { type: number, format: decimal } } } } }
    post: { operationId: create_person, requestBody: &body { content: { application/json: {} } } }
  /people/{id}:
    parameters: &id [{ name: id, in: path, schema: { type: integer } }]
    get: { operationId: get_person }
    patch: { operationId: update_person, requestBody: *body }
  /people/{id}/promotion:
    parameters: *id
    post: { operationId: promote, requestBody: *body }
  /people/{id}/payslip:
    parameters: *id
    get:
      operationId: get_payslip
      responses: { 200: { content: { application/pdf: { schema: { type: string, format: binary } } } } }
  /team:
    get: { operationId: get_team }
`;

const STAFF = 2400;

/** Odd ids are in the EU, and even ones in the US. */
export function personAt(id: number): Record<string, unknown> {
  return {
    id,
    region: id % 2 ? 'EU' : 'US',
    grade: 1,
    iban: `DE7777777777${String(id).padStart(10, '0')}`,
    salary: 812_000_000 + id,
    bonus: 0.1,
    note: `Ask person${id}@example.com`,
  };
}

/** A personnel system that repeats, in its replies and its errors, whatever it is sent. */
export async function staffSystem() {
  const edits = new Map<number, object>();
  const current = (id: number) => ({ ...personAt(id), ...edits.get(id) });
  const system = { edits, beforeReply: (): Promise<void> | void => undefined };

  const { url, requests } = await serve(async ({ method, url, body }, response) => {
    await system.beforeReply();
    const [, collection, number, part] = url.pathname.split('/');
    const id = Number(number);
    if (collection === 'team')
      return { name: 'Payroll', lead: current(2), members: [1, 2].map(current) };
    if (part === 'payslip')
      return (response.setHeader('content-type', 'application/pdf'), '%PDF-1.7');

    if (method !== 'GET') {
      const fields = JSON.parse(body);
      if (fields.grade < 0) {
        response.statusCode = 422;
        return { message: `Account ${fields.iban?.toLowerCase()} is closed; ask hr@example.com` };
      }
      if (fields.sameDeskAs) {
        response.statusCode = 409;
        return { message: 'The desk is taken', by: current(fields.sameDeskAs) };
      }
      if (id) edits.set(id, { ...edits.get(id), ...fields });
      return {
        ...(id ? current(id) : fields),
        receipt: `Stored ${Object.values(fields).join(', ')}`,
      };
    }
    if (id) return current(id);

    const [iban, offset, limit] = ['iban', 'offset', 'limit'].map((name) =>
      url.searchParams.get(name),
    );
    return Array.from({ length: STAFF }, (_, index) => current(index + 1))
      .filter((person: Record<string, unknown>) => !iban || person.iban === iban)
      .slice(Number(offset), Number(offset) + Number(limit));
  });

  const connector = { openapi: scratchFile('staff.yaml', DOCUMENT), baseUrl: url };
  return Object.assign(system, { connector, requests });
}
