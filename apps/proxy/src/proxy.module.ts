import { Platform } from '@bx/audit';
import { type Directory, Gateway } from '@bx/gateway';
import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { ControlController } from './control.controller.js';
import { KeepErrorsFilter } from './keep-errors.filter.js';
import { SandboxController } from './sandbox.controller.js';

@Module({ controllers: [ControlController, SandboxController] })
export class ProxyModule {
  static with(platform: Platform, directory: Directory): DynamicModule {
    return {
      module: ProxyModule,
      providers: [
        { provide: Platform, useValue: platform },
        { provide: Gateway, useValue: new Gateway(platform, directory) },
        { provide: APP_FILTER, useClass: KeepErrorsFilter },
      ],
    };
  }
}
