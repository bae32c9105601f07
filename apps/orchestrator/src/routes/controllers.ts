import { ApprovalsController } from './approvals.controller.js';
import { AuditController } from './audit.controller.js';
import { CatalogController } from './catalog.controller.js';
import { CellsController } from './cells.controller.js';
import { ErasureController } from './erasure.controller.js';
import { HealthController } from './health.controller.js';
import { KeysController } from './keys.controller.js';
import { ReceiptsController } from './receipts.controller.js';
import { RunsController } from './runs.controller.js';
import { SessionsController } from './sessions.controller.js';

export const CONTROLLERS = [
  RunsController,
  SessionsController,
  CellsController,
  ApprovalsController,
  CatalogController,
  AuditController,
  ErasureController,
  ReceiptsController,
  KeysController,
  HealthController,
];
