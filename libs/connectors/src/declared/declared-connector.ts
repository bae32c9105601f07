import { applyOverrides } from '@bx/catalog';
import type { HttpConnectorConfig, OperationOverride } from '@bx/config';
import type { Connector } from '@bx/plugin';
import type { Upstream } from '../http/upstream.js';
import { type Defined, DefinedConnector, within } from '../plugin/defined.connector.js';
import { DeclaredOperation, type Declaring } from './declared-operation.js';
import { DeclaredSystem } from './declared-system.js';

const CHANGES: Record<string, 'update' | 'delete'> = {
  PUT: 'update',
  PATCH: 'update',
  DELETE: 'delete',
};

/** A system with no description, whose operations the config declares under `http`. */
export function declaredConnector(
  name: string,
  config: HttpConnectorConfig,
  upstream: Upstream,
): Connector {
  const system = within('session', () => new DeclaredSystem(name, config, upstream));
  const context: Declaring = { system, paging: config.paging, endpoints: [] };
  const all = [...config.http].map(([own, declared]) =>
    within(`http.${own}`, () => new DeclaredOperation(own, declared, context)),
  );

  const overrides = new Map<string, OperationOverride>(config.operations);
  for (const {
    own,
    config: { decimals },
    request,
    operation,
  } of all) {
    system.learn(request.templates);
    overrides.set(own, { decimals, ...overrides.get(own) });
    operation.returns.list ||= all.some((write) => write.config.record?.list === own);
  }
  const entries = all.map((declared) => ({ declared, operation: declared.operation }));
  const shown = applyOverrides(name, entries, { ...config, operations: overrides }).map(
    ({ declared, operation }) => Object.assign(declared, { operation }),
  );
  for (const write of shown) write.record = recordOf(write, shown);

  const { volatile } = config;
  return new DefinedConnector(shown, { section: 'http', volatile, close: () => upstream.close() });
}

/** The config's; or, as in OpenAPI, the GET on the path of a PUT, PATCH or DELETE. */
function recordOf(
  { config, request }: DeclaredOperation,
  all: DeclaredOperation[],
): Defined['record'] {
  const change = CHANGES[request.method];
  const onSamePath = ({
    request: { method, path, inPath },
    operation,
  }: DeclaredOperation): boolean =>
    method === 'GET' &&
    path === request.path &&
    inPath.length > 0 &&
    !operation.returns.list &&
    operation.parameters.every(({ name, required }) => !required || inPath.includes(name));
  const read = config.record?.read ?? (change && all.find(onSamePath)?.own);
  if (!read) return undefined;
  const parameters = all.find(({ own }) => own === read)?.operation.parameters ?? [];
  const by = parameters.filter(({ required }) => required).map(({ name }) => name);
  return { read, by, change, ...config.record };
}
