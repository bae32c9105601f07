import { configSchema, environmentSchema } from '@bx/config';
import { type Key, keysOf } from './schema-keys.js';
import { code, sentences, table } from './table.js';

const TENANT = 'tenants.NAME';
const CONNECTOR = `${TENANT}.connectors.NAME`;
const AGENT = `${TENANT}.agents.NAME`;

/** Each table's heading, and the path that its keys are under. */
const SECTIONS = {
  'Top level': '',
  sandbox: 'sandbox',
  models: 'models.NAME',
  tenants: TENANT,
  keys: `${TENANT}.keys[]`,
  connectors: CONNECTOR,
  auth: `${CONNECTOR}.auth[]`,
  paging: `${CONNECTOR}.paging`,
  operations: `${CONNECTOR}.operations.NAME`,
  mcp: `${CONNECTOR}.mcp`,
  sql: `${CONNECTOR}.sql`,
  http: `${CONNECTOR}.http.NAME`,
  session: `${CONNECTOR}.session`,
  roles: `${TENANT}.roles.NAME`,
  agents: AGENT,
  limits: `${AGENT}.limits`,
  approvals: `${TENANT}.approvals`,
  flows: `${TENANT}.flows`,
  quotas: `${TENANT}.quotas`,
  siem: `${TENANT}.siem.NAME`,
  webhooks: `${TENANT}.webhooks[]`,
  signIn: `${TENANT}.signIn`,
};

/** The description of each says what it holds, or its keys are listed elsewhere. */
const NOT_EXPANDED = [
  `${CONNECTOR}.headers`,
  `${CONNECTOR}.mcp.env`,
  `${CONNECTOR}.options`,
  `${CONNECTOR}.operations.NAME.paging`,
  `${CONNECTOR}.http.NAME.paging`,
  `${CONNECTOR}.auth[].clientKey`,
];

export const CONFIG_KEYS = keysOf(configSchema, '', NOT_EXPANDED).filter(
  // The loader sets it, from the keys that the connector has.
  ({ path }) => path !== `${CONNECTOR}.kind`,
);
export const VARIABLES = keysOf(environmentSchema);

function defaultOf({ fallback, isRequired }: Key) {
  if (isRequired) return 'Required';
  if (typeof fallback === 'object') return Object.values(fallback!).map(code).join(', ');
  return fallback === undefined || fallback === '' ? '' : code(fallback);
}

function rowOf(key: Key, name: string) {
  const { description, choices, onlyFor } = key;
  const meaning = sentences(
    description,
    choices.some((choice) => !description?.includes(code(choice))) &&
      `Takes ${choices.map(code).join(', ')}`,
    onlyFor && `For ${onlyFor.map(code).join(', ')}`,
  );
  return [code(name), defaultOf(key), meaning];
}

export function config() {
  const paths = Object.values(SECTIONS);
  const bySection = Map.groupBy(CONFIG_KEYS, ({ path }) =>
    paths.findLast((section) => !section || path.startsWith(`${section}.`)),
  );
  const sections = Object.entries(SECTIONS).map(([heading, section]) => {
    const rows = bySection
      .get(section)!
      .map((key) => rowOf(key, section ? key.path.slice(section.length + 1) : key.path));
    const under = section ? `Under ${code(section)}:\n\n` : '';
    return `## ${heading}\n\n${under}${table(['Key', 'Default', 'Meaning'], rows)}`;
  });
  return sections.join('\n\n');
}

export function environment() {
  return table(
    ['Variable', 'Default', 'Meaning'],
    VARIABLES.map((key) => rowOf(key, key.path)),
  );
}
