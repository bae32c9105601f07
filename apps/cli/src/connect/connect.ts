import { randomBytes } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { connectorName, readEnvironment, readTextFile, YamlSource } from '@bx/config';
import { BxError, messageOf } from '@bx/contract';
import { snakeCase } from 'change-case';
import { stringify } from 'yaml';
import { indented, plain, print, table } from '../terminal.js';
import { addToYaml } from './add-to-yaml.js';
import { usage, Variables } from './credentials.js';
import { needsCredentials } from './detect-kind.js';
import { type FindOptions, findSystem } from './find-system.js';
import { suggestMasks } from './suggest-masks.js';
import { configOf, type Tried, tryReads, withConnector } from './trial.js';

const MAX_CONFIG_BYTES = 4 * 1024 * 1024;
const SAYS_NOTHING = /^(www|api|localhost|odata|openapi|swagger|mcp|sse|metadata|json|yaml|v\d+)$/;

export interface ConnectOptions extends FindOptions {
  config?: string;
  name?: string;
  tenant?: string;
  dryRun?: boolean;
}

type Tenants = Record<string, { connectors?: object; roles?: object } | null>;

/** Adds a system to the config, with a role that reads it under the suggested masks. */
export async function connect(address: string, options: ConnectOptions): Promise<void> {
  const file = options.config ?? readEnvironment(process.env).BX_CONFIG;
  const name = options.name ?? nameFor(address);
  const problem = connectorName.safeParse(name).error?.issues[0]?.message;
  if (problem) throw usage(`--name ${problem}.`);
  const role = `${name}_reader`;
  const isNew = !existsSync(file);
  const { tenant, hasRole } = placeIn(isNew ? undefined : file, name, role, options.tenant);

  const variables = new Variables(name);
  const {
    title,
    settings,
    sampling,
    fields = [],
    note,
  } = await findSystem(name, address, options, variables);
  const { operations, skipped, tried } = await withConnector(
    name,
    configOf(settings, variables.env),
    async (connector) => ({
      operations: connector.operations,
      skipped: connector.skipped,
      tried: await (sampling
        ? withConnector(name, configOf(sampling, variables.env), tryReads)
        : tryReads(connector)),
    }),
  );
  const reads = operations.filter(({ effect }) => effect === 'read').length;
  print(
    `Found ${title}. Reads: ${reads}. Writes: ${operations.length - reads}. Not imported: ${skipped.length}.`,
  );
  if (note) print(plain(note));
  report(tried);

  const declared = operations.flatMap(
    ({ returns }) => returns.paths ?? returns.fields.map((field) => field.name),
  );
  const { commercial, ...masks } = suggestMasks(
    [...declared, ...fields],
    tried.flatMap(({ rows }) => rows),
  );
  const filled = Object.entries(masks).filter(([, some]) => Object.keys(some).length > 0);
  const reader = { read: [`${name}.*`], ...Object.fromEntries(filled) };
  print(
    `\n${indented(stringify({ connectors: { [name]: settings }, roles: { [role]: reader } }, { lineWidth: 0 }))}\n`,
  );
  print('The masks are suggestions, from the names of fields and a few rows. Check them.');
  if (commercial.length > 0)
    print(`These look financial too, and are not masked: ${commercial.join(', ')}.`);
  if (options.dryRun) return;

  const key = randomBytes(32).toString('base64url');
  const admin = { subject: 'admin', secret: `\${ADMIN_KEY:-${key}}`, roles: ['admin', role] };
  const text = isNew
    ? stringify({ tenants: { [tenant]: { keys: [admin], agents: { assistant: {} } } } })
    : readTextFile(file, MAX_CONFIG_BYTES);
  try {
    let changed = addToYaml(text, ['tenants', tenant, 'connectors', name], settings);
    if (!hasRole) changed = addToYaml(changed, ['tenants', tenant, 'roles', role], reader);
    writeFileSync(file, changed, { mode: 0o600 });
  } catch (cause) {
    throw new BxError('invalid_file', `Cannot add that to ${file}: ${messageOf(cause)}.`, {
      cause,
    });
  }

  print(
    `\nAdded ${hasRole ? `the connector, and left ${role} as it was in` : 'that to'} ${file}. Next:\n`,
  );
  for (const [variable, meaning] of variables.unset)
    print(plain(`  export ${variable}=…    # ${meaning}`));
  print(`  bx up${options.config ? ` --config ${file}` : ''}`);
  if (isNew)
    print(
      `  export BX_API_KEY=${key}    # in another terminal. The file holds this key, so keep it private`,
    );
  else print(`\nGive ${role} to a key. Any other role that allows ${name} needs these masks too.`);
}

/** Shows no values, since nothing is masked yet. */
function report(tried: Tried[]): void {
  const lines = tried.map(({ label, rows, failure }) => [
    failure ? 'failed' : 'ok',
    label,
    failure?.message ?? `rows sampled: ${rows.length}`,
  ]);
  print(
    lines.length > 0
      ? indented(table(lines))
      : 'It has no read that can be tried without arguments.',
  );
  if (tried.length === 0 || tried.some(({ failure }) => !failure)) return;
  const isRefused = tried.some(({ failure }) => failure?.status === 401 || failure?.status === 403);
  const problem = 'No read worked, so the config is unchanged';
  throw isRefused
    ? needsCredentials(problem)
    : usage(`${problem}. Check the address, or give --base-url.`);
}

function placeIn(
  file: string | undefined,
  name: string,
  role: string,
  wanted?: string,
): { tenant: string; hasRole: boolean } {
  const tenants = (file && (new YamlSource(file).value as { tenants?: Tenants }).tenants) || {};
  const names = Object.keys(tenants);
  const tenant = wanted ?? names[0] ?? 'main';
  if (names.length > 0 && (wanted ? !names.includes(wanted) : names.length > 1)) {
    throw usage(`Say which tenant with --tenant: ${names.join(', ')}.`);
  }
  const { connectors, roles } = tenants[tenant] ?? {};
  if (Object.hasOwn(connectors ?? {}, name)) {
    throw usage(`${file} already has a connector named ${name}. Choose another with --name.`);
  }
  return { tenant, hasRole: Object.hasOwn(roles ?? {}, role) };
}

/** A database's name; or the first telling part of the host, or else the last of the path. */
function nameFor(address: string): string {
  const { protocol = '', hostname = '', pathname = address } = URL.parse(address) ?? {};
  const host =
    protocol.startsWith('http') && !hostname.startsWith('[')
      ? hostname.split('.').slice(0, -1)
      : [];
  const words = [...host, ...pathname.split(/[/.]/).reverse()].map((word) => snakeCase(word));
  return (
    words.find((word) => connectorName.safeParse(word).success && !SAYS_NOTHING.test(word)) ?? 'erp'
  );
}
