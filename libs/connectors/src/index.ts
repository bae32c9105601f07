export {
  type Connector,
  type FileValue,
  type Invocation,
  type Page,
  type RelatedCall,
  type Reply,
  UpstreamError,
} from './connector.js';
export { loadConnector } from './load-connector.js';
