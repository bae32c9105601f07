import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { CallsModule } from './calls/calls.module.js';
import { ControlModule } from './control/control.module.js';
import { KeepErrorsFilter } from './keep-errors.filter.js';

@Module({
  imports: [CallsModule, ControlModule],
  providers: [{ provide: APP_FILTER, useClass: KeepErrorsFilter }],
})
export class ProxyModule {}
