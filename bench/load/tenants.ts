import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BxClient } from '@bx/client';
import { parse } from 'yaml';
import { AGENT } from '../cells.js';
import { timeRun } from '../instant-run.js';
import { benchFile, type Rig } from '../rig.js';
import { type Roles, startRoles } from '../roles.js';
import { inPython } from '../three-cells.js';

export interface Tenant {
  bx: BxClient;
  key: string;
  /** Resolves to the time of one three-cell run, and rejects unless its answer is right. */
  run: (options?: { leaveSession: boolean }) => Promise<number>;
}

interface Settings {
  count: number;
  sandbox?: object;
  agents?: object;
  env?: NodeJS.ProcessEnv;
}

/** The three roles, with copies of the tenant in configs/demo-erp.yaml. */
export async function startTenants(
  rig: Rig,
  { count, sandbox, agents, env }: Settings,
): Promise<Roles & { tenants: Tenant[] }> {
  const names = Array.from({ length: count }, (_, index) => `tenant-${index}`);
  const keyOf = (name: string): string => `${name}-${rig.key}`;
  const one = parse(readFileSync(benchFile('configs/demo-erp.yaml'), 'utf8')) as {
    sandbox: object;
    tenants: { bench: object };
  };
  const tenants = names.map((name): [string, object] => {
    const keys = [{ subject: 'bench', secret: keyOf(name), roles: ['reader'] }];
    return [name, { ...one.tenants.bench, keys, ...(agents && { agents }) }];
  });
  const config = {
    ...one,
    sandbox: { ...one.sandbox, ...sandbox },
    tenants: Object.fromEntries(tenants),
  };
  const file = join(rig.folder, 'bx.yaml');
  writeFileSync(file, JSON.stringify(config));

  const [erp, model] = await Promise.all([rig.demoErp(), rig.server('instant-model')]);
  const settings = { BX_CONFIG: file, BENCH_ERP_URL: erp, BENCH_MODEL_URL: model, ...env };
  const roles = await startRoles(rig, settings);
  const peer = rig.peer('smolagents_executor', erp, rig.key);
  const { result: supplier } = await peer.run(inPython(''));
  await peer.close();

  const tenantOf = (key: string, bx = rig.client(roles.bx.url, key)): Tenant => ({
    bx,
    key,
    async run(options) {
      const { ms, sessionId } = await timeRun(bx, AGENT, supplier);
      if (!options?.leaveSession) await bx.endSession(sessionId);
      return ms;
    },
  });
  return { ...roles, tenants: names.map((name) => tenantOf(keyOf(name))) };
}
