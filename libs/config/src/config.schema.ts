import { z } from 'zod';
import { agentSchema } from './agent.schema.js';
import { approvalsSchema } from './approvals.schema.js';
import { blobsSchema } from './blobs.schema.js';
import { connectorName, connectorSchema } from './connector.schema.js';
import { flowsSchema } from './flows.schema.js';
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
  keys: z
    .preprocess((value) => value ?? [], z.array(keySchema))
    .default([])
    .describe('API keys. More can be made through the API'),
  // Zero is refused because it reads as "off", and would erase everything.
  retention: duration
    .refine(
      (ms) => ms >= 1000 && ms <= 36_500 * DAY_MS,
      'must be from 1s to 36500d; leave it out to keep everything',
    )
    .optional()
    .describe(
      'Erases a session once its last run or cell is this old, such as `90d`, checking at least every ten minutes. Sessions with open work or a retained fork are kept, and so are forks and sessions from `POST /v1/sessions` until they end. By default all is kept',
    ),
  connectors: named(connectorName, connectorSchema).describe(
    'Each has one of `openapi`, `odata`, `mcp`, `sql`, `http` and `plugin`, and becomes `bx.NAME` in code',
  ),
  roles: named(name, section(roleSchema)).describe(
    'What callers may call and see. `admin`, `approver` and `auditor` are built in',
  ),
  agents: named(name, section(agentSchema)).describe(
    'Each is a model, its instructions and its limits',
  ),
  approvals: section(approvalsSchema).describe('Requests that are put to people'),
  flows: section(flowsSchema).describe(
    'Which text outsiders write, and where money and data go. `bx doctor` prints what applies',
  ),
  quotas: section(quotasSchema).describe(
    'They hold over all orchestrators. One that is left out does not apply',
  ),
  siem: siemSchema.describe('Receivers of audit records. A new name starts from the first record'),
  webhooks: webhooksSchema.describe('Receivers of signed messages'),
  signIn: signInSchema.optional().describe('How people sign in'),
});
export type TenantConfig = z.infer<typeof tenantSchema>;

const sandboxSchema = z.strictObject({
  driver: z
    .enum(['namespaces', 'gvisor'])
    .default('namespaces')
    .describe('What isolates code. A change needs a restart'),
  libraries: z
    .array(
      z
        .string()
        .regex(
          /^[a-z\d][\w.-]*(\[[\w,.-]+\])?==\d[\w.+!]*$/i,
          'must be a name and an exact version, such as networkx==3.5',
        ),
    )
    .default([])
    .describe(
      'More Python libraries, such as `networkx==3.5`. `bx install-libraries` fetches them',
    ),
  idleMs: whole(100, DAY_MS)
    .default(900_000)
    .describe('After this, an idle session is saved and its sandbox released'),
  concurrency: whole(1, 10_000)
    .default(32)
    .describe('Cells that a worker runs at once. A change needs a restart'),
  maxSessions: whole(1, 100_000)
    .default(1000)
    .describe(
      "Sandboxes on a worker. Past it, the one idle the longest goes, or else a waiting cell's",
    ),
  minFreeMemoryMb: whole(0, 16_777_216)
    .default(512)
    .describe(
      "Kept free beside the running cells' `memoryMb`. With less, cells wait and stopped sandboxes go",
    ),
  maxBacklog: whole(1, 1_000_000)
    .default(2000)
    .describe('Runs and cells under way, over all tenants, before new ones get `over_capacity`'),
});

export const configSchema = z.strictObject({
  sandbox: section(sandboxSchema).describe('Settings of the workers'),
  blobs: section(blobsSchema).describe(
    'Where files, snapshots and long results are kept. A change needs a restart',
  ),
  models: named(name, modelSchema).describe('The models that agents may use'),
  tenants: named(name, section(tenantSchema))
    .refine((tenants) => tenants.size > 0, 'must name at least one tenant')
    .describe('Tenants share no data. Each has the sections below'),
});
export type Config = z.infer<typeof configSchema>;
