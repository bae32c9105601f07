import { startDemoErp } from '../../apps/demo-erp/src/index.js';
import { atEnd } from './scratch.js';

export const ERP_TOKEN = 'erp-token-that-code-must-never-see';
export const JWT_SECRET = 'a-jwt-secret-of-at-least-32-characters';

/** The demo ERP, and a connector that signs in to it as each caller. */
export async function demoErp(dataDir?: string) {
  const erp = await startDemoErp({
    dataDir,
    jwtSecret: JWT_SECRET,
    tokens: { [ERP_TOKEN]: 'acme' },
  });
  atEnd(() => erp.close());
  return {
    ...erp,
    connector: {
      openapi: `${erp.url}/openapi.json`,
      baseUrl: erp.url,
      auth: { type: 'jwt', secret: JWT_SECRET, audience: 'demo-erp' },
      idempotencyHeader: 'Idempotency-Key',
      paging: { style: 'offset', offset: 'offset', limit: 'limit', rows: 'results', size: 1000 },
    },
    async ledger() {
      const headers = { authorization: `Bearer ${ERP_TOKEN}` };
      return (await (await fetch(`${erp.url}/ledger?limit=1000`, { headers })).json()).results;
    },
  };
}
