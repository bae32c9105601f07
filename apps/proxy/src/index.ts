import { mkdirSync } from 'node:fs';
import { Directory, GrantKeeper } from '@bx/gateway';
import { LiveConfig, type Logger, type Service } from '@bx/runtime';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ProxyModule } from './proxy.module.js';
import { UnixSocketTransport } from './unix-socket.transport.js';
import { warnOfIdleFlows } from './warn-of-idle-flows.js';

export async function startProxy(
  core: DynamicModule,
  socketDir: string,
  log: Logger,
): Promise<Service> {
  mkdirSync(socketDir, { recursive: true, mode: 0o700 });
  const strategy = new UnixSocketTransport(socketDir, log);
  const app = await NestFactory.createMicroservice(
    { module: ProxyModule, imports: [core] },
    { strategy, logger: false, abortOnError: false },
  );
  const directory = app.get(Directory);
  await directory.open();
  warnOfIdleFlows(app.get(LiveConfig), directory, log);
  await app.listen().catch(async (error: unknown) => {
    await directory.close();
    throw error;
  });
  const grants = app.get(GrantKeeper);
  grants.start();

  return {
    async close() {
      await grants.close();
      await app.close();
      await directory.close();
    },
  };
}
