import 'reflect-metadata';
import type { Platform, Service } from '@bx/audit';
import { BxError } from '@bx/contract';
import { KeyService, OidcService } from '@bx/governance';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { createAdapter } from './http/fastify-adapter.js';
import { observeRequests } from './http/observe-requests.js';
import { JsonBodyInterceptor } from './http/request-body.js';
import { OrchestratorModule } from './orchestrator.module.js';

/** Past Node's default of 511, a burst of callers would wait a second or more to connect. */
const WAITING_CONNECTIONS = 4096;

interface Settings {
  host: string;
  port: number;
  trustedProxies?: string;
  metricsToken?: string;
}

export async function startOrchestrator(
  platform: Platform,
  { host, port, trustedProxies, metricsToken = '' }: Settings,
): Promise<Service & { url: string }> {
  const adapter = createAdapter(trustedProxies);
  observeRequests(adapter.getInstance(), platform);
  const app = await NestFactory.create<NestFastifyApplication>(
    OrchestratorModule.with(platform, metricsToken),
    adapter,
    { logger: false, abortOnError: false, bodyParser: false },
  );
  app.useGlobalInterceptors(new JsonBodyInterceptor());
  try {
    await app.get(KeyService).followConfig();
    await app.get(OidcService).followConfig();
    await app.listen({ port, host, backlog: WAITING_CONNECTIONS });
  } catch (cause) {
    await app.close();
    if ((cause as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw cause;
    throw new BxError('port_in_use', `Port ${port} on ${host} is in use. Choose another.`, {
      cause,
    });
  }
  return { url: await app.getUrl(), close: () => app.close() };
}
