import 'reflect-metadata';
import { mkdirSync } from 'node:fs';
import { Directory } from '@bx/gateway';
import type { Platform, Service } from '@bx/platform';
import { catalogs } from '@bx/store';
import { NestFactory } from '@nestjs/core';
import { ProxyModule } from './proxy.module.js';
import { UnixSocketTransport } from './unix-socket.transport.js';

export async function startProxy(platform: Platform, socketDir: string): Promise<Service> {
  const { config, db, log } = platform;
  const directory = await Directory.load(config);
  for (const reason of directory.skipped) log.warn(`Operation not imported: ${reason}`);
  for (const tenant of config.tenants.keys()) {
    await catalogs.publish(db.tenant(tenant), directory.operationsOf(tenant));
  }

  mkdirSync(socketDir, { recursive: true, mode: 0o700 });
  const strategy = new UnixSocketTransport(socketDir, log);
  const module = ProxyModule.with(platform, directory);
  const app = await NestFactory.createMicroservice(module, {
    strategy,
    logger: false,
    abortOnError: false,
  });
  await app.listen();

  return {
    async close() {
      await app.close();
      await directory.close();
    },
  };
}
