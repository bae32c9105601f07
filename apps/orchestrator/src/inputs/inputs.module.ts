import { AuditLog } from '@bx/audit';
import { Database, Jobs, provide, Wakeups } from '@bx/runtime';
import { CellDispatcher, InputService } from '@bx/sessions';
import { Module } from '@nestjs/common';
import { SessionsModule } from '../sessions/sessions.module.js';
import { InputsController } from './inputs.controller.js';

/** The tool calls and questions that wait for their own caller. */
@Module({
  imports: [SessionsModule],
  controllers: [InputsController],
  providers: [provide(InputService, Database, AuditLog, Wakeups, CellDispatcher)],
  exports: [InputService],
})
export class InputsModule {
  constructor(jobs: Jobs, inputs: InputService) {
    jobs.handle('expire-inputs', (tenant) => inputs.expireOverdue(tenant));
  }
}
