import { Identities } from '@bx/gateway';
import { Database, provide } from '@bx/runtime';
import { Module } from '@nestjs/common';
import { ControlController } from './control.controller.js';

@Module({
  controllers: [ControlController],
  providers: [provide(Identities, Database)],
})
export class ControlModule {}
