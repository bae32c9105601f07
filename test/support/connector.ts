import { loadConfig } from '@bx/config';
import { loadConnector } from '@bx/connectors';
import type { Json, JsonObject } from '@bx/json';
import { type Handler, serve } from './http-server.js';
import { atEnd, scratchFile } from './scratch.js';

/** A connector named `erp` for this description, and a server behind it under /api. */
export async function connectorFor(document: object, handler: Handler = () => ({}), settings = {}) {
  const { url, requests } = await serve(handler);
  const openapi = scratchFile('api.json', JSON.stringify({ openapi: '3.0.3', ...document }));
  const config = {
    tenants: { acme: { connectors: { erp: { openapi, baseUrl: `${url}/api/`, ...settings } } } },
  };
  const { tenants } = loadConfig(scratchFile('bx.yaml', JSON.stringify(config)), {});
  const connector = await loadConnector('erp', tenants.get('acme')!.connectors.get('erp')!);
  atEnd(() => connector.close());

  async function call(name: string, args: JsonObject = {}) {
    const operation = connector.operations.find((one) => one.name === `erp.${name}`)!;
    const reply = await connector.prepare(
      operation,
      args,
    )({ callId: 'c', tenant: 'acme', subject: 'ana' });
    if (reply.kind !== 'list') return reply.value;
    const rows: Json[] = [];
    for await (const page of reply.pages) rows.push(...page.rows);
    return rows;
  }
  return { connector, call, requests };
}
