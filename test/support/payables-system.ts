import { serve } from './http-server.js';
import { scratchFile } from './scratch.js';

const DOCUMENT = `
openapi: 3.0.3
components:
  schemas:
    text: &text { type: string }
    id: &id { name: id, in: path, required: true, schema: { type: integer } }
    supplier: &supplier
      { type: object, properties: { id: { type: integer }, iban: *text, code: *text } }
    invoice: &invoice
      type: object
      properties: { id: { type: integer }, region: *text, amount: { type: number }, note: *text }
paths:
  /suppliers/{id}:
    parameters: [*id]
    get:
      operationId: get_supplier
      responses: { 200: { description: ok, content: { application/json: { schema: *supplier } } } }
    patch:
      operationId: update_supplier
      requestBody: { content: { application/json: { schema: *supplier } } }
  /invoices/{id}:
    parameters: [*id]
    get:
      operationId: get_invoice
      responses: { 200: { description: ok, content: { application/json: { schema: *invoice } } } }
  /invoices:
    get:
      operationId: list_invoices
      responses:
        200:
          description: ok
          content: { application/json: { schema: { type: array, items: *invoice } } }
  /checks:
    get: { operationId: check_account, parameters: [{ name: iban, in: query, schema: *text }] }
  /pages:
    get: { operationId: fetch_page, parameters: [{ name: url, in: query, schema: *text }] }
  /salaries:
    get: { operationId: get_salaries }
  /payments:
    post:
      operationId: pay
      requestBody:
        content:
          application/json:
            schema: { type: object, properties: { iban: *text, amount: { type: number } } }
  /mails:
    post:
      operationId: send_mail
      requestBody:
        content: { application/json: { schema: { type: object, properties: { to: *text } } } }
`;

/** Invoices whose notes their senders write, suppliers, and a ledger of all that went out. */
export async function payablesSystem() {
  const suppliers = new Map<number, Record<string, unknown>>();
  const supplierAt = (id: number) =>
    suppliers.get(id) ?? { id, iban: `DE89370400440532${String(id).padStart(6, '0')}`, code: 'A' };
  const notes = new Map<number, string>();
  const invoiceAt = (id: number) => {
    return { id, region: 'north', amount: 4711.25, note: notes.get(id) ?? 'Thank you.' };
  };
  const sent: string[] = [];

  const { url } = await serve(({ method, url: { pathname, searchParams }, body }) => {
    const [, kind, id] = pathname.split('/');
    const given = body ? JSON.parse(body) : Object.fromEntries(searchParams);
    if (method === 'PATCH') suppliers.set(Number(id), { ...supplierAt(Number(id)), ...given });
    if (kind === 'suppliers') return supplierAt(Number(id));
    if (kind === 'invoices' && id) return invoiceAt(Number(id));
    if (kind === 'invoices') return Array.from({ length: 2500 }, (_row, at) => invoiceAt(at + 1));
    if (kind === 'salaries') return [{ id: 1, amount: 90_000 }];
    if (kind === 'checks') return { iban: given.iban, valid: true };
    sent.push(given.iban ?? given.to ?? given.url);
    return { id: sent.length, ...given };
  });
  const connector = { openapi: scratchFile('payables.yaml', DOCUMENT), baseUrl: url };
  return { connector, supplierAt, notes, sent };
}
