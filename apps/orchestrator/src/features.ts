import type { Type } from '@nestjs/common';
import { ApprovalsModule } from './approvals/approvals.module.js';
import { AuditModule } from './audit/audit.module.js';
import { CatalogModule } from './catalog/catalog.module.js';
import { ConsoleModule } from './console/console.module.js';
import { GrantsModule } from './grants/grants.module.js';
import { IdentityModule } from './identity/identity.module.js';
import { InputsModule } from './inputs/inputs.module.js';
import { McpModule } from './mcp/mcp.module.js';
import { OperationsModule } from './operations/operations.module.js';
import { QuotasModule } from './quotas/quotas.module.js';
import { RunsModule } from './runs/runs.module.js';
import { SchedulesModule } from './schedules/schedules.module.js';
import { ScriptsModule } from './scripts/scripts.module.js';
import { SessionsModule } from './sessions/sessions.module.js';

export const FEATURES: Type[] = [
  RunsModule,
  SessionsModule,
  ApprovalsModule,
  InputsModule,
  CatalogModule,
  AuditModule,
  IdentityModule,
  GrantsModule,
  ConsoleModule,
  McpModule,
  ScriptsModule,
  SchedulesModule,
  OperationsModule,
  QuotasModule,
];

export const CONTROLLERS = FEATURES.flatMap(
  (feature) => (Reflect.getMetadata('controllers', feature) ?? []) as Type[],
);
