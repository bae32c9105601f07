export { BatchParts } from './batch-parts.js';
export { listenOnSocket, type SocketListener } from './socket-listener.js';
export { assertSocketPathFits, controlSocketPath } from './socket-path.js';
export { type Peer, serveConnection } from './serve-connection.js';
export { createRpcServer } from './rpc-server.js';
export {
  type CellBinding,
  cellBindingSchema,
  type CellEnd,
  type CellNews,
  type Interruption,
  ProxyControl,
  type RehearsalTerms,
} from './proxy-control.js';
