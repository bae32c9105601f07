import { controlSocketPath, provideBy, ProxyControl, token } from '@bx/runtime';
import type { SandboxDriver } from '@bx/sandbox';
import { type DynamicModule, Global, Module } from '@nestjs/common';

export const DRIVER = token<SandboxDriver>('SandboxDriver');

/** The sandboxes of this host, and the proxy that serves their sockets. */
@Global()
@Module({ exports: [DRIVER, ProxyControl] })
export class SandboxModule {
  static with(driver: SandboxDriver, socketDir: string): DynamicModule {
    const providers = [
      provideBy(DRIVER, () => driver),
      provideBy(ProxyControl, () => new ProxyControl(controlSocketPath(socketDir))),
    ];
    return { module: SandboxModule, providers };
  }
}
