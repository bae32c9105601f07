import { type ConnectorConfig, connectorSchema, describeIssue, substitute } from '@bx/config';
import { loadConnector, ownInvocation } from '@bx/connectors';
import { type Json, messageOf } from '@bx/contract';
import { type Connector, type Operation, UpstreamError } from '@bx/plugin';
import { usage } from './credentials.js';

export const MAX_READS = 5;
export const SAMPLE_ROWS = 20;
/** Some systems act on a GET. */
const ACTS =
  /(^|[._])(log_?(out|off|in)|sign_?(out|in)|delete|remove|reset|clear|purge|flush|send|run|start|stop|restart|shutdown|trigger|sync|refresh|revoke|cancel|approve|release|create|update|set|generate|execute)(_|$)/;

export interface Tried {
  label: string;
  rows: Json[];
  failure?: { message: string; status?: number };
}

export function configOf(settings: object, env: NodeJS.ProcessEnv): ConnectorConfig {
  const parsed = connectorSchema.safeParse(substitute(settings, env, []), { reportInput: true });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.flatMap(describeIssue);
  throw usage(issues.map(({ path, message }) => `${path.join('.')} ${message}`).join('\n'));
}

/** Loads a connector as the proxy would, but without one. */
export async function withConnector<T>(
  name: string,
  config: ConnectorConfig,
  use: (connector: Connector) => Promise<T>,
): Promise<T> {
  const connector = await loadConnector(name, config);
  return use(connector).finally(() => connector.close());
}

/** Reads that need no arguments, lists first. */
function plainReads({ operations }: Connector): Operation[] {
  return operations
    .filter(
      ({ effect, parameters }) => effect === 'read' && !parameters.some(({ required }) => required),
    )
    .filter(
      ({ name, returns }) => returns.type !== 'File' && !ACTS.test(name.replace(/^\w+\./, '')),
    )
    .sort((a, b) => Number(b.returns.list) - Number(a.returns.list));
}

export async function tryReads(connector: Connector): Promise<Tried[]> {
  const tried: Tried[] = [];
  for (const operation of plainReads(connector).slice(0, MAX_READS)) {
    const label = operation.name;
    try {
      tried.push({ label, rows: await rowsOf(connector, operation, SAMPLE_ROWS) });
    } catch (error) {
      const status = error instanceof UpstreamError ? error.facts.status : undefined;
      tried.push({ label, rows: [], failure: { message: messageOf(error), status } });
    }
  }
  return tried;
}

export async function rowsOf(
  connector: Connector,
  operation: Operation,
  first?: number,
): Promise<Json[]> {
  const reply = await connector.prepare(operation, {})({ ...ownInvocation(), first });
  if (reply.kind !== 'list') return reply.kind === 'value' ? [reply.value] : [];
  let rows: Json[] = [];
  for await (const page of reply.pages) {
    rows = rows.concat(page.rows);
    if (first) break;
  }
  return rows.slice(0, first);
}
