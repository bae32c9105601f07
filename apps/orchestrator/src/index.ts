import type { Environment } from '@bx/config';
import { BxError } from '@bx/contract';
import { Logger, Metrics, type Service } from '@bx/runtime';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import 'reflect-metadata';
import { createAdapter } from './http/fastify-adapter.js';
import { observeRequests } from './http/observe-requests.js';
import { JsonBodyInterceptor } from './http/request-body.js';
import { OrchestratorModule } from './orchestrator.module.js';

/** Past Node's default of 511, a burst of callers would wait a second or more to connect. */
const WAITING_CONNECTIONS = 4096;

export async function startOrchestrator(
  core: DynamicModule,
  { BX_HOST: host, BX_PORT: port, BX_TRUSTED_PROXIES, BX_METRICS_TOKEN = '' }: Environment,
): Promise<Service & { url: string }> {
  const adapter = createAdapter(BX_TRUSTED_PROXIES);

  const app = await NestFactory.create<NestFastifyApplication>(
    OrchestratorModule.with(core, BX_METRICS_TOKEN),
    adapter,
    { logger: false, abortOnError: false, bodyParser: false },
  );
  observeRequests(adapter.getInstance(), app.get(Metrics), app.get(Logger));
  app.useGlobalInterceptors(new JsonBodyInterceptor());
  try {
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
