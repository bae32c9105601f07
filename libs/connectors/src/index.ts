export {
  type Connector,
  type Invocation,
  type Page,
  type RelatedCall,
  type Reply,
  UpstreamError,
} from './connector.js';
export { loadConnector } from './load-connector.js';
