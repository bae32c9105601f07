import { ApprovalsController } from './approvals.controller.js';
import { AuditController } from './audit.controller.js';
import { CatalogController } from './catalog.controller.js';
import { CellsController } from './cells.controller.js';
import { ConnectorsController } from './connectors.controller.js';
import { ConsoleController } from './console.controller.js';
import { ErasureController } from './erasure.controller.js';
import { FilesController } from './files.controller.js';
import { HealthController } from './health.controller.js';
import { KeysController } from './keys.controller.js';
import { McpController } from './mcp.controller.js';
import { OverviewController } from './overview.controller.js';
import { ReceiptsController } from './receipts.controller.js';
import { RunsController } from './runs.controller.js';
import { ScriptsController } from './scripts.controller.js';
import { SessionsController } from './sessions.controller.js';
import { SignInController } from './sign-in.controller.js';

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
  ConnectorsController,
  ConsoleController,
  FilesController,
  McpController,
  OverviewController,
  ScriptsController,
  SignInController,
  HealthController,
];
