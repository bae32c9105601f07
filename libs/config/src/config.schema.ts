import { z } from 'zod';
import { agentSchema } from './agent.schema.js';
import { approvalsSchema } from './approvals.schema.js';
import { connectorName, connectorSchema } from './connector.schema.js';
import { keySchema } from './key.schema.js';
import { modelSchema } from './model.schema.js';
import { quotasSchema } from './quotas.schema.js';
import { roleSchema } from './role.schema.js';
import { DAY_MS, duration, name, named, section, whole } from './scalars.schema.js';
import { siemSchema } from './siem.schema.js';
import { signInSchema } from './sign-in.schema.js';
import { webhooksSchema } from './webhooks.schema.js';

export const BUILT_IN_ROLES = ['admin', 'approver', 'auditor'];

const tenantSchema = z.strictObject({
  keys: z.preprocess((value) => value ?? [], z.array(keySchema)).default([]),
  // Zero is refused because it reads as "off", and would erase everything.
  retention: duration
    .refine(
      (ms) => ms >= 1000 && ms <= 36_500 * DAY_MS,
      'must be from 1s to 36500d; leave it out to keep everything',
    )
    .optional(),
  connectors: named(connectorName, connectorSchema),
  roles: named(name, section(roleSchema)),
  agents: named(name, section(agentSchema)),
  approvals: section(approvalsSchema),
  quotas: section(quotasSchema),
  siem: siemSchema,
  webhooks: webhooksSchema,
  signIn: signInSchema.optional(),
});
export type TenantConfig = z.infer<typeof tenantSchema>;

const sandboxSchema = z.strictObject({
  driver: z.enum(['namespaces', 'gvisor']).default('namespaces'),
  idleMs: whole(100, DAY_MS).default(900_000),
  concurrency: whole(1, 10_000).default(32),
  maxSessions: whole(1, 100_000).default(1000),
  /** With less than this free, a worker takes waiting cells' sandboxes away. */
  minFreeMemoryMb: whole(0, 16_777_216).default(512),
  maxBacklog: whole(1, 1_000_000).default(2000),
});

export const configSchema = z.strictObject({
  sandbox: section(sandboxSchema),
  models: named(name, modelSchema),
  tenants: named(name, section(tenantSchema)).refine(
    (tenants) => tenants.size > 0,
    'must name at least one tenant',
  ),
});
export type Config = z.infer<typeof configSchema>;
