import type { Platform } from '@bx/audit';
import { controlSocketPath, ProxyControl } from '@bx/runtime';
import type { SandboxDriver } from '@bx/sandbox';
import { type DynamicModule, Module } from '@nestjs/common';
import { WorkerService } from './worker.service.js';

@Module({})
export class WorkerModule {
  static with(platform: Platform, driver: SandboxDriver, socketDir: string): DynamicModule {
    const proxy = new ProxyControl(controlSocketPath(socketDir));
    const useValue = new WorkerService(platform, driver, proxy);
    return { module: WorkerModule, providers: [{ provide: WorkerService, useValue }] };
  }
}
