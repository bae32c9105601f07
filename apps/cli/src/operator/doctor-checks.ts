import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tryModel } from '@bx/agent';
import type {
  Config,
  ConnectorConfig,
  Environment,
  ModelConfig,
  S3Config,
  TenantConfig,
} from '@bx/config';
import { loadConnector } from '@bx/connectors';
import { BxError, messageOf } from '@bx/contract';
import { openS3Store } from '@bx/journal';
import type { Operation } from '@bx/plugin';
import { compileRowRules, findIdleRules, findRelatedFields } from '@bx/policy';
import { RedisLink } from '@bx/runtime';
import { driverOptions, type Sandbox, startDriver } from '@bx/sandbox';
import { findProgram } from '../local/programs.js';
import { REDIS_PROGRAMS } from '../local/redis.js';
import { checkSchemaAt } from './schema.js';

const MIN_SECRET_CHARS = 24;
const CONNECT_TIMEOUT_MS = 3000;
const LIBRARY_CHECK = 'import numpy, pandas, scipy, polars, matplotlib; pandas.__version__';

/** A check that fails throws instead. */
export interface Verdict {
  detail: string;
  warning?: boolean;
}

export function keys({ tenants }: Config, file: string): Verdict {
  const weak = [...tenants.values()].flatMap((tenant) =>
    tenant.keys
      .filter(({ secret }) => secret.length < MIN_SECRET_CHARS)
      .map(({ subject }) => subject),
  );
  if (weak.length === 0) return { detail: `${file} is valid.` };
  const detail = `${file} is valid, but the keys of ${weak.join(', ')} are under ${MIN_SECRET_CHARS} characters and could be guessed.`;
  return { detail, warning: true };
}

export async function sandbox(
  name: string,
  env: Environment,
  libraries?: string[],
): Promise<Verdict> {
  const socketDir = mkdtempSync('/tmp/bx-doctor-');
  const cleanUp: (() => unknown)[] = [() => rmSync(socketDir, { recursive: true, force: true })];
  try {
    const driver = await startDriver(name, driverOptions(env, socketDir, libraries));
    cleanUp.unshift(() => driver.close());
    const python = await driver.create('doctor', { memoryMb: 512 });
    const pandas = await runOnce(python, 'python', LIBRARY_CHECK);
    const settings = { memoryMb: 64, stackKb: 512, captureConsole: true };
    await runOnce(await driver.createJavaScript('doctor', settings), 'javascript', '6 * 7');

    const detail = `The ${name} driver runs pandas ${pandas} and JavaScript. Limits: ${driver.limits}.`;
    return driver.warning ? { warning: true, detail: `${detail}\n${driver.warning}` } : { detail };
  } finally {
    for (const step of cleanUp) await step();
  }
}

async function runOnce(box: Sandbox, language: string, code: string): Promise<string | undefined> {
  const { error, valueText } = await box.run({
    language,
    code,
    number: 1,
    timeoutMs: 60_000,
    wallTimeMs: 60_000,
    waitedMs: () => Promise.resolve(0),
    signal: new AbortController().signal,
  });
  await box.destroy();
  if (error) throw new Error(error.message);
  return valueText;
}

export function policy(tenant: TenantConfig, operations: Operation[]): Verdict {
  compileRowRules(tenant);
  const idle = findIdleRules(tenant, operations);
  const findings = idle.length > 0 ? idle : ['Every rule and mask matches something.'];
  const related = findRelatedFields(tenant, operations);
  const advice = related.length > 0 ? ['List any that is caught wrongly under maskExcept.'] : [];
  return { detail: [...findings, ...related, ...advice].join('\n'), warning: idle.length > 0 };
}

export async function postgres(url: string | undefined): Promise<Verdict> {
  if (!url)
    return { detail: `DATABASE_URL is not set, so \`bx up\` starts ${findProgram('postgres')}.` };
  await checkSchemaAt(url);
  return { detail: 'It answers, and its schema is up to date.' };
}

export async function redis(url: string | undefined): Promise<Verdict> {
  if (!url)
    return {
      detail: `REDIS_URL is not set, so \`bx up\` starts ${findProgram(...REDIS_PROGRAMS)}.`,
    };
  const link = await RedisLink.open(url, 'doctor');
  const info = await link.send(() => link.commands.info('memory')).finally(() => link.close());
  const policy = /maxmemory_policy:(\S+)/.exec(info)?.[1] ?? 'noeviction';
  if (policy === 'noeviction') return { detail: 'It answers.' };
  return {
    warning: true,
    detail: `It answers, but maxmemory-policy is ${policy}. Set noeviction.`,
  };
}

export async function objectStore(config: S3Config): Promise<Verdict> {
  const store = await openS3Store({ ...config, patienceMs: 0 });
  const name = `doctor-${randomUUID()}`;
  await store.put(name, Buffer.from(name));
  const read = await store.get(name);
  await store.delete(name);
  if (read.toString() !== name) throw new Error('An object did not come back as it was written.');
  return { detail: `bx can write, read and delete objects in the bucket ${config.bucket}.` };
}

export async function model(config: ModelConfig): Promise<Verdict> {
  const signal = AbortSignal.timeout(2 * config.timeoutMs);
  await tryModel({ ...config, retries: Math.min(config.retries, 1) }, signal).catch(
    (cause: unknown) => {
      if (!signal.aborted) throw cause;
      throw new Error(`Two turns took over ${config.timeoutMs / 500} s. Raise timeoutMs.`, {
        cause,
      });
    },
  );
  return { detail: `${config.model} asked to run code, and answered when given its output.` };
}

export async function connector(
  name: string,
  config: ConnectorConfig,
  onLoaded: (operations: Operation[]) => void,
): Promise<Verdict> {
  if (!config.enabled) return { detail: 'It is turned off, and was not tried.' };
  const loaded = await loadConnector(name, config).catch((error: Error) => {
    if (error.cause instanceof BxError && error.cause.code === 'needs_proxy') return error.cause;
    throw error;
  });
  if (loaded instanceof BxError) return { detail: loaded.message, warning: true };
  await loaded.close();
  const { operations, skipped } = loaded;
  onLoaded(operations);
  const reached =
    'baseUrl' in config && config.baseUrl ? ` ${await reach(new URL(config.baseUrl))}` : '';
  const warnings = skipped.map((why) => `Not imported: ${why}`);
  if (config.kind === 'mcp' && config.mcp.command && !config.mcp.confined) {
    warnings.push("It is not confined, so it can read all of bx's secrets and files.");
  }
  const lines = [`${operations.length} operations.${reached}`, ...warnings];
  return { detail: lines.join('\n'), warning: warnings.length > 0 };
}

/** Opens a connection and sends nothing. */
async function reach({ hostname, port, protocol, origin }: URL): Promise<string> {
  const host = hostname.replace(/^\[|\]$/g, '');
  const socket = connect({ host, port: Number(port) || (protocol === 'https:' ? 443 : 80) });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    return `${origin} accepts connections.`;
  } catch (cause) {
    throw new Error(`${origin} cannot be reached: ${messageOf(cause)}`, { cause });
  } finally {
    socket.destroy();
  }
}
