// From an address to a connector's settings.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AuthSettings } from '@bx/config';
import { Credentials, ownInvocation } from '@bx/connectors';
import { snakeCase } from 'change-case';
import { type CredentialOptions, takeCredentials, usage, type Variables } from './credentials.js';
import { type Authorise, detectKind } from './detect-kind.js';
import { configOf, MAX_READS, SAMPLE_ROWS, rowsOf, withConnector } from './trial.js';

const COLUMNS = {
  Postgres: `SELECT CASE WHEN table_schema = current_schema() THEN '' ELSE table_schema::text END AS place,
      table_name::text AS owner, column_name::text AS field
    FROM information_schema.columns
    WHERE table_schema NOT IN ('pg_catalog', 'information_schema')
      AND has_table_privilege(format('%I.%I', table_schema, table_name), 'SELECT')
    ORDER BY 1, 2`,
  MySQL: `SELECT '' AS place, table_name AS owner, column_name AS field
    FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY 2`,
};

export interface FindOptions extends CredentialOptions {
  baseUrl?: string;
  tables?: string;
  mcp?: boolean;
  trustReadOnlyHints?: boolean;
}

export interface System {
  /** As a sentence names it: `an OData service`. */
  title: string;
  settings: object;
  /** Settings whose reads are tried in place of its own, which all need arguments. */
  sampling?: object;
  /** Fields that the catalog does not list. */
  fields?: string[];
  note?: string;
}

export async function findSystem(
  name: string,
  address: string,
  options: FindOptions,
  variables: Variables,
): Promise<System> {
  if (/^(postgres(ql)?|mysql|mariadb):\/\//.test(address))
    return findDatabase(name, address, options, variables);
  const given = /^https?:\/\//.test(address) ? URL.parse(address) : undefined;
  if (!given && !existsSync(address)) {
    throw usage('Give an http://, https://, postgres:// or mysql:// address, or an OpenAPI file.');
  }

  const { url, auth } = takeCredentials(given ?? new URL('file:///'), options, variables);
  const system = (title: string, settings: object, note?: string): System => ({
    title,
    settings: { ...settings, ...(auth.length > 0 && { auth: auth.length > 1 ? auth : auth[0] }) },
    note,
  });
  const { baseUrl, trustReadOnlyHints } = options;
  if (!given)
    return system('an OpenAPI document', {
      openapi: resolve(address),
      ...(baseUrl && { baseUrl }),
    });

  const found = options.mcp
    ? ({ kind: 'mcp', url } as const)
    : await detectKind(url, authoriser(name, url, auth, variables));
  const href = literal(found.url.href);
  if (found.kind === 'odata') return system('an OData service', { odata: href });
  if (found.kind !== 'openapi') {
    const note =
      'Every tool counts as a write, so none was tried. Say which are reads: docs/guides/connect-mcp.md.';
    const mcp = { url: href, ...(trustReadOnlyHints && { trustReadOnlyHints }) };
    return system('an MCP server', { mcp }, trustReadOnlyHints ? undefined : note);
  }

  // A document cannot say where the credentials go.
  const { origin, pathname } = found.server;
  const settings = { openapi: href, baseUrl: baseUrl ?? url.origin + pathname.replace(/\/$/, '') };
  const note = `The document names the server ${origin}. To send requests there, set baseUrl.`;
  return system(
    'an OpenAPI document',
    settings,
    baseUrl || origin === url.origin ? undefined : note,
  );
}

function authoriser(name: string, { href }: URL, auth: object[], { env }: Variables): Authorise {
  const config = configOf({ openapi: literal(href), auth }, env);
  const credentials = new Credentials(name, config as typeof config & AuthSettings);
  return async (url) => {
    const proof = await credentials.proofFor(ownInvocation());
    return { url: proof.addTo(url), headers: proof.headers };
  };
}

async function findDatabase(
  name: string,
  address: string,
  { tables: chosen, user, passwordEnv, tokenEnv }: FindOptions,
  variables: Variables,
): Promise<System> {
  if (user ?? passwordEnv ?? tokenEnv)
    throw usage("Put a database's user and password in its address.");
  const dialect = address.startsWith('postgres') ? 'Postgres' : 'MySQL';
  const url = variables.holding(address, 'URL', 'the address that you gave');
  const config = configOf({ sql: { url, queries: { columns: COLUMNS[dialect] } } }, variables.env);
  const rows = await withConnector(name, config, (one) => rowsOf(one, one.operations[0]!));
  const byTable = Map.groupBy(
    rows as { place: string; owner: string; field: string }[],
    ({ place, owner }) => (place ? `${place}.${owner}` : owner),
  );
  const tables = chosen?.split(',').map((table) => table.trim()) ?? [...byTable.keys()];
  if (tables.length === 0) throw usage('This user can read no table of that database.');

  const quote = dialect === 'Postgres' ? '"' : '`';
  const quoted = (table: string): string =>
    table
      .split('.')
      .map((part) => quote + part.replaceAll(quote, quote + quote) + quote)
      .join('.');
  const samples = tables
    .slice(0, MAX_READS)
    .map((table): [string, string] => [
      `from_${snakeCase(table)}`,
      literal(`SELECT * FROM ${quoted(table)} LIMIT ${SAMPLE_ROWS}`),
    ]);
  return {
    title: `a ${dialect} database`,
    settings: { sql: { url, tables: tables.map(literal) } },
    sampling: { sql: { url, queries: Object.fromEntries(samples) } },
    fields: tables.flatMap((table) => byTable.get(table)?.map(({ field }) => field) ?? []),
    note: chosen ? undefined : 'Every table is listed. Take out those that code should not see.',
  };
}

/** Text from outside must not read the environment once it is in the config. */
function literal(text: string): string {
  return text.replaceAll('${', () => '$${');
}
