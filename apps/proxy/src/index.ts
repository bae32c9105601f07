import 'reflect-metadata';
import { mkdirSync } from 'node:fs';
import type { Platform, Service } from '@bx/audit';
import { Directory } from '@bx/gateway';
import { NestFactory } from '@nestjs/core';
import { ProxyModule } from './proxy.module.js';
import { UnixSocketTransport } from './unix-socket.transport.js';

export async function startProxy(platform: Platform, socketDir: string): Promise<Service> {
  mkdirSync(socketDir, { recursive: true, mode: 0o700 });
  const directory = await Directory.open(platform);
  const strategy = new UnixSocketTransport(socketDir, platform.log);
  const module = ProxyModule.with(platform, directory);
  const app = await NestFactory.createMicroservice(module, {
    strategy,
    logger: false,
    abortOnError: false,
  });
  await app.listen().catch(async (error: unknown) => {
    await directory.close();
    throw error;
  });

  return {
    async close() {
      await app.close();
      await directory.close();
    },
  };
}
