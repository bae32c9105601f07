import type { Platform } from '@bx/platform';
import type { RedisLink } from '@bx/queue';
import { controlSocketPath, ProxyControl } from '@bx/rpc';
import type { SandboxDriver } from '@bx/sandbox';
import { type DynamicModule, Module } from '@nestjs/common';
import { WorkerService } from './worker.service.js';

@Module({})
export class WorkerModule {
  static with(
    platform: Platform,
    redis: RedisLink,
    driver: SandboxDriver,
    socketDir: string,
  ): DynamicModule {
    const proxy = new ProxyControl(controlSocketPath(socketDir));
    const useValue = new WorkerService(platform, redis, driver, proxy);
    return { module: WorkerModule, providers: [{ provide: WorkerService, useValue }] };
  }
}
