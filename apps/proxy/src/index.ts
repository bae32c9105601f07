import { mkdirSync } from 'node:fs';
import { Directory, GrantKeeper } from '@bx/gateway';
import type { Logger, Service } from '@bx/runtime';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ProxyModule } from './proxy.module.js';
import { UnixSocketTransport } from './unix-socket.transport.js';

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
