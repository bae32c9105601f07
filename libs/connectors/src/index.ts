export { type Connector, type Invocation, type Page, UpstreamError } from './connector.js';
export { loadConnector } from './load-connector.js';
