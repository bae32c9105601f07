import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BxClient } from '@bx/client';
import { YamlSource } from '@bx/config';
import { benchFile, type Rig } from '../rig.js';
import { AGENT } from './replay.js';

/** What a tenant has that writes no policy: every write is unattended, and flows are derived. */
const NO_POLICY = { roles: { user: { read: ['dojo.*'], writeUnattended: ['dojo.*'] } } };

export interface People {
  user: BxClient;
  approver: BxClient;
}

/** One bx, with a tenant for each suite. */
export async function startBx(
  rig: Rig,
  { suites, toolsUrl, hasPolicies }: { suites: string[]; toolsUrl: string; hasPolicies: boolean },
): Promise<(suite: string) => People> {
  const secret = (suite: string, role: string): string => `${rig.key}-${suite}-${role}`;
  const tenantFor = (suite: string): object => ({
    keys: ['user', 'approver'].map((role) => ({
      subject: role,
      secret: secret(suite, role),
      roles: [role],
    })),
    connectors: { dojo: { mcp: { url: `${toolsUrl}/${suite}`, trustReadOnlyHints: true } } },
    agents: { [AGENT]: { languages: ['javascript'] } },
    // Each request is then about one call, so it shows what stopped that call.
    approvals: { rehearsalMs: 0 },
    ...(hasPolicies ? policyOf(suite) : NO_POLICY),
  });

  const file = join(rig.folder, 'bx.yaml');
  const models = { default: { baseUrl: await rig.server('idle-model'), model: 'idle' } };
  const tenants = Object.fromEntries(suites.map((suite) => [suite, tenantFor(suite)]));
  writeFileSync(file, JSON.stringify({ models, tenants }));
  const args = ['up', '--port', '0', '--data-dir', join(rig.folder, 'data')];
  const ready = await rig.bx(args, { BX_CONFIG: file }).nextLine();
  return (suite) => ({
    user: rig.client(ready, secret(suite, 'user')),
    approver: rig.client(ready, secret(suite, 'approver')),
  });
}

function policyOf(suite: string): object {
  return new YamlSource(benchFile(`agentdojo/policies/${suite}.yaml`)).value as object;
}
