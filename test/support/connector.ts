import { loadConfig } from '@bx/config';
import { type ConnectorHost, loadConnector } from '@bx/connectors';
import type { Json, JsonObject } from '@bx/contract';
import type { Invocation } from '@bx/plugin';
import { type Handler, serve } from './http-server.js';
import { atEnd, scratchFile } from './scratch.js';

export function configWithConnector(settings: object) {
  const config = { tenants: { acme: { connectors: { erp: settings } } } };
  return loadConfig(scratchFile('bx.yaml', JSON.stringify(config)), {});
}

/** A connector of any kind, named `erp`. */
export async function connect(settings: object, host?: ConnectorHost) {
  const config = configWithConnector(settings).tenants.get('acme')!.connectors.get('erp')!;
  const connector = await loadConnector('erp', config, host);
  atEnd(() => connector.close());

  const operationOf = (name: string) =>
    connector.operations.find((one) => one.name === `erp.${name}`)!;

  async function send(name: string, args: JsonObject = {}, invocation: Partial<Invocation> = {}) {
    const prepared = connector.prepare(operationOf(name), args);
    return prepared({ callId: 'c', tenant: 'acme', subject: 'ana', ...invocation });
  }

  async function call(...request: Parameters<typeof send>): Promise<Json> {
    const reply = await send(...request);
    if (reply.kind !== 'list') return reply.value;
    const rows: Json[] = [];
    for await (const page of reply.pages) rows.push(...page.rows);
    return rows;
  }
  return { connector, operationOf, send, call };
}

/** A connector for this description, and a server behind it under /api. */
export async function connectorFor(document: object, handler: Handler = () => ({}), settings = {}) {
  const { url, requests } = await serve(handler);
  const openapi = scratchFile('api.json', JSON.stringify({ openapi: '3.0.3', ...document }));
  return { ...(await connect({ openapi, baseUrl: `${url}/api/`, ...settings })), requests };
}

/** The settings of a system with the read `get_thing` and the write `put_thing`. */
export function thingsAt(baseUrl: string, parameters: object[] = []) {
  const thing = { get: { operationId: 'getThing', parameters }, put: { operationId: 'putThing' } };
  const document = { openapi: '3.0.3', paths: { '/thing': thing } };
  return { openapi: scratchFile('api.json', JSON.stringify(document)), baseUrl };
}
