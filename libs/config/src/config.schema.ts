import { subjectSchema } from '@bx/api';
import { z } from 'zod';
import { approvalsSchema } from './approvals.schema.js';
import { connectorName, connectorSchema } from './connector.schema.js';
import {
  decimal,
  duration,
  flag,
  headerSecret,
  httpUrl,
  name,
  named,
  patterns,
  section,
  whole,
} from './scalars.schema.js';
import { webhooksSchema } from './webhooks.schema.js';

const DAY_MS = 86_400_000;

export const BUILT_IN_ROLES = ['admin', 'approver', 'auditor'];

export const modelSchema = z
  .strictObject({
    provider: z.enum(['openai-compatible', 'anthropic']).default('openai-compatible'),
    baseUrl: httpUrl.optional(),
    model: z.string().min(1),
    apiKey: z.union([z.literal(''), headerSecret]).nullish(),
    actions: z.enum(['tool', 'fence']).default('tool'),
    maxOutputTokens: whole(16, 1_000_000).default(4096),
    temperature: decimal(0, 2).optional(),
    /** The longest silence before the reply starts, or within it. */
    timeoutMs: whole(100, DAY_MS).default(120_000),
    retries: whole(0, 10).default(3),
    extraBody: z.record(z.string(), z.json()).optional(),
  })
  .refine((model) => model.baseUrl || model.provider === 'anthropic', {
    path: ['baseUrl'],
    error: 'is required for an OpenAI-compatible server',
  });
export type ModelConfig = z.infer<typeof modelSchema>;

const maskKindSchema = z.enum(['partial', 'token', 'redact']);
export type MaskKind = z.infer<typeof maskKindSchema>;

const maskedField = z
  .string()
  .regex(/^[^*[\]$]+$/, 'must be a field name, or a dotted path without wildcards');

const roleSchema = z.strictObject({
  read: patterns.default([]),
  write: patterns.default([]),
  writeUnattended: patterns.default([]),
  mask: section(z.record(maskedField, maskKindSchema)),
});
export type RoleConfig = z.infer<typeof roleSchema>;

const limitsSchema = z.strictObject({
  timeoutMs: whole(50, DAY_MS).default(15_000),
  wallTimeMs: whole(50, DAY_MS).default(600_000),
  memoryMb: whole(32, 1_048_576).default(512),
  maxCalls: whole(0, 1_000_000).default(256),
  maxRows: whole(1, 100_000_000).default(1_000_000),
  maxChanges: whole(1, 100_000).default(1000),
  maxSnapshotMb: whole(0, 1_048_576).default(256),
  maxResultChars: whole(100, 1_000_000).default(4000),
  maxRepairs: whole(0, 100).default(3),
  maxSteps: whole(1, 1000).default(20),
  maxTokens: whole(1, 1_000_000_000).default(500_000),
  runTimeMs: whole(50, DAY_MS).default(900_000),
});
export type Limits = z.infer<typeof limitsSchema>;

const scannerRules = z.strictObject({
  enabled: flag.default(true),
  imports: z.array(z.string()).default([]),
  denyImports: z.array(z.string()).default([]),
  allow: z.array(z.string()).default([]),
});

const agentSchema = z.strictObject({
  model: z.string().optional(),
  instructions: z.preprocess((value) => value ?? '', z.string()).default(''),
  allow: patterns.optional(),
  scanner: section(
    z.preprocess((value) => (typeof value === 'object' ? value : { enabled: value }), scannerRules),
  ),
  state: z.enum(['thread', 'turn', 'call']).default('thread'),
  limits: section(limitsSchema),
});
export type AgentConfig = z.infer<typeof agentSchema>;

const keySchema = z.strictObject({
  subject: subjectSchema,
  secret: headerSecret,
  roles: z.array(z.string()).default([]),
});
export type KeyConfig = z.infer<typeof keySchema>;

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
  webhooks: webhooksSchema,
});
export type TenantConfig = z.infer<typeof tenantSchema>;

const sandboxSchema = z.strictObject({
  driver: z.enum(['namespaces', 'gvisor']).default('namespaces'),
  idleMs: whole(100, DAY_MS).default(900_000),
  concurrency: whole(1, 10_000).default(32),
  maxSessions: whole(1, 100_000).default(1000),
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
