import { CellQueue, Database, LiveConfig, Logger, provide, ProxyControl } from '@bx/runtime';
import { SessionHost } from '@bx/sandbox';
import { Module } from '@nestjs/common';
import { CellsModule } from './cells.module.js';
import { DRIVER } from './sandbox.module.js';
import { WorkerService } from './worker.service.js';

@Module({
  imports: [CellsModule],
  providers: [
    provide(
      WorkerService,
      LiveConfig,
      Database,
      Logger,
      CellQueue,
      DRIVER,
      ProxyControl,
      SessionHost,
    ),
  ],
})
export class WorkerModule {}
