import { randomBytes } from 'node:crypto';
import { BxError, messageOf } from '@bx/contract';
import { startDemoErp } from '../../../demo-erp/src/index.js';
import { Lifetime } from '../operator/lifetime.js';
import { print } from '../terminal.js';

export interface DemoErpOptions {
  data?: string;
  host: string;
  port: number;
}

export async function demoErp({ data, host, port }: DemoErpOptions): Promise<void> {
  const { ERP_TOKEN, ERP_JWT_SECRET } = process.env;
  const token = ERP_TOKEN || randomBytes(24).toString('base64url');
  const options = {
    host,
    port,
    dataDir: data,
    tokens: { [token]: 'acme' },
    jwtSecret: ERP_JWT_SECRET,
  };

  await Lifetime.run(async (lifetime) => {
    const { url } = await lifetime.add(startDemoErp(options)).catch((cause: unknown) => {
      throw new BxError('server_failed', `The demo ERP cannot start: ${messageOf(cause)}`, {
        cause,
      });
    });
    if (!ERP_TOKEN) print(`ERP_TOKEN=${token}`);
    print(`The demo ERP is ready at ${url}, described by ${url}/openapi.json`);
    await lifetime.interrupted;
  });
}
