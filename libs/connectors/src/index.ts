export {
  type Collection,
  type Connector,
  type FileValue,
  type Invocation,
  NotSentError,
  type Page,
  type RecordRead,
  type RelatedCall,
  type Reply,
  UpstreamError,
  type WriteFacts,
} from './connector.js';
export type { ConnectorHost } from './connector-host.js';
export { ConnectorSlot } from './connector-slot.js';
export { ConnectorService } from './connector.service.js';
export { loadConnector } from './load-connector.js';
