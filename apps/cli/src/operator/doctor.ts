import { existsSync } from 'node:fs';
import { type Config, loadConfig, modelFromEnvironment, readEnvironment } from '@bx/config';
import { messageOf } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { rowVerdicts } from '@bx/policy';
import { indented, print, printJson, styled } from '../terminal.js';
import * as checks from './doctor-checks.js';
import { flows } from './doctor-flows.js';
import { rowRules } from './doctor-rows.js';

interface Finding {
  check: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
}

const COLOURS = { ok: 'green', warning: 'yellow', failed: 'red' } as const;

export async function doctor(options: { config?: string; json?: boolean }): Promise<void> {
  const env = readEnvironment(process.env);
  const file = options.config ?? env.BX_CONFIG;
  const findings: Finding[] = [];
  let config = undefined as Config | undefined;

  async function examine(
    check: string,
    work: () => checks.Verdict | Promise<checks.Verdict>,
  ): Promise<void> {
    let finding: Finding;
    try {
      const { detail, warning } = await work();
      finding = { check, status: warning ? 'warning' : 'ok', detail };
    } catch (error) {
      finding = { check, status: 'failed', detail: messageOf(error) };
    }
    findings.push(finding);
    if (options.json) return;
    print(
      `${styled(COLOURS[finding.status], finding.status.padEnd(7))}  ${check}\n${indented(finding.detail).replace(/^/gm, ' '.repeat(7))}`,
    );
  }

  await examine('Config', () => {
    if (!options.config && !existsSync(file))
      return { warning: true, detail: `There is no ${file}. \`bx init\` writes one.` };
    config = loadConfig(file, process.env);
    return checks.keys(config, file);
  });
  await examine('Sandbox', () =>
    checks.sandbox(config?.sandbox.driver ?? 'namespaces', env, config?.sandbox.libraries),
  );
  await examine('Postgres', () => checks.postgres(env.DATABASE_URL));
  await examine('Redis', () => checks.redis(env.REDIS_URL));
  const s3 = config?.blobs.s3;
  if (s3) await examine('Object store', () => checks.objectStore(s3));
  for (const [name, model] of config?.models ?? []) {
    await examine(`Model ${name}`, () => checks.model(model));
  }
  if (!config && (process.env.BX_MODEL || process.env.BX_MODEL_URL)) {
    await examine('Model default', () => checks.model(modelFromEnvironment(process.env)!));
  }
  for (const [tenant, settings] of config?.tenants ?? []) {
    const catalogs: Operation[][] = [];
    for (const [name, connector] of settings.connectors) {
      await examine(`Connector ${name} of ${tenant}`, () =>
        checks.connector(name, connector, (operations) => catalogs.push(operations)),
      );
    }
    // Without one of the catalogs, every rule about it would seem to match nothing.
    if (catalogs.length < settings.connectors.size) continue;
    const operations = catalogs.flat();
    if (operations.length > 0) {
      await examine(`Flows of ${tenant}`, () => flows(settings.flows, operations));
    }
    await examine(`Policy of ${tenant}`, () => checks.policy(settings, operations));
    if (findings.at(-1)?.status === 'failed') continue;
    const byRole = Map.groupBy(rowVerdicts(settings, operations), ({ role }) => role);
    for (const [role, verdicts] of byRole) {
      await examine(`Rows of the role ${role} of ${tenant}`, () => rowRules(verdicts));
    }
  }

  const ok = findings.every(({ status }) => status !== 'failed');
  if (options.json) printJson({ ok, findings });
  if (!ok) process.exitCode = 1;
}
