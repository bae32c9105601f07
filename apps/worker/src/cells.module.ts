import { AuditLog } from '@bx/audit';
import { Blobs, SealedFiles, Snapshots } from '@bx/journal';
import { Database, LiveConfig, Logger, Metrics, provide, ProxyControl, Wakeups } from '@bx/runtime';
import {
  CellExecutor,
  CellLedger,
  CellRunner,
  CellScreen,
  Rehearser,
  SessionHost,
  SessionState,
} from '@bx/sandbox';
import { Module } from '@nestjs/common';
import { DRIVER } from './sandbox.module.js';

/** Runs cells, and keeps the state of their sessions. */
@Module({
  providers: [
    provide(Snapshots, Database, Blobs),
    provide(SessionState, Database, Snapshots, SealedFiles, DRIVER, ProxyControl),
    provide(CellLedger, Database, AuditLog, Wakeups, SealedFiles),
    provide(Rehearser, LiveConfig, Logger, ProxyControl, SessionState),
    provide(CellScreen, LiveConfig, DRIVER),
    provide(CellExecutor, CellScreen, CellLedger, SessionState, ProxyControl, Rehearser),
    provide(CellRunner, CellExecutor, CellLedger, Logger),
    provide(SessionHost, LiveConfig, Database, Wakeups, Metrics, Logger, CellRunner, SessionState),
  ],
  exports: [SessionHost],
})
export class CellsModule {}
