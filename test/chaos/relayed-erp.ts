import { demoErp, ERP_TOKEN } from '../support/demo-erp.js';
import { type Received, serve } from '../support/http-server.js';

export interface ErpReply {
  status: number;
  body: string;
  /** JSON, unless this says otherwise. */
  type?: string;
}

/** Decides whether and when a request reaches the ERP. Returning nothing cuts the connection. */
export type Interference = (
  request: Received,
  forward: () => Promise<ErpReply>,
) => Promise<ErpReply | undefined>;

export interface LedgerEntry {
  at: string;
  arguments: { id: number; text: string; due_date?: string };
}

export const CONNECTORS = ['keyed', 'searchable', 'plain'] as const;
export type Connector = (typeof CONNECTORS)[number];

const FORWARDED_HEADERS = /^(authorization|content-type|idempotency-key)$/;
const LOOKUP = {
  operation: 'get_notes',
  arguments: { id: 'args.id' },
  match: 'row.text == args.text',
};

/** The demo ERP behind a relay, and one connector for each way of settling an unknown outcome. */
export async function relayedErp(interfere: Interference) {
  const erp = await demoErp();

  async function forward({ method, url, headers, body }: Received): Promise<ErpReply> {
    const kept = Object.entries(headers).filter(([name]) => FORWARDED_HEADERS.test(name));
    const response = await fetch(erp.url + url.pathname + url.search, {
      method,
      headers: kept as [string, string][],
      body: body || undefined,
    });
    return { status: response.status, body: await response.text() };
  }

  const relay = await serve(async (request, response) => {
    const reply = await interfere(request, () => forward(request));
    if (!reply) return void response.destroy();
    response.statusCode = reply.status;
    if (reply.type) response.setHeader('content-type', reply.type);
    return reply.body;
  });

  const headers = { authorization: `Bearer ${ERP_TOKEN}` };
  const keyed = { ...erp.connector, baseUrl: relay.url };
  const { idempotencyHeader, ...plain } = keyed;
  return {
    connectors: {
      keyed,
      searchable: { ...plain, operations: { add_note: { lookup: LOOKUP } } },
      plain,
    },

    /** As it is now, read past the relay. */
    order: async (id: number) => (await fetch(`${erp.url}/orders/${id}`, { headers })).json(),

    /** Every write that took effect, read past the relay. */
    async ledger() {
      const entries: LedgerEntry[] = [];
      for (;;) {
        const url = `${erp.url}/ledger?limit=1000&offset=${entries.length}`;
        const { results, total } = await (await fetch(url, { headers })).json();
        if (entries.push(...results) >= total) return entries;
      }
    },
  };
}
