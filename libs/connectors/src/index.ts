export { Credentials } from './auth/credentials.js';
export { identityKeyOf } from './auth/identity-jwt.js';
export type { PersonalGrants } from './auth/personal-grants.js';
export { type ConnectorHost, ConnectorHosts, ownInvocation } from './connector-host.js';
export { ConnectorSlot } from './connector-slot.js';
export { loadConnector } from './load-connector.js';
export { SWITCH_DELAY_MS, wakeupIdOf } from './protection/turnstile.js';
export {
  describeTool,
  SUPPLIED_CONNECTOR,
  SuppliedConnector,
  toolKey,
} from './supplied/supplied.connector.js';
export * as connectorStates from './tables/connector-states.js';
export * as userGrants from './tables/user-grants.js';
