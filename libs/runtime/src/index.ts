export { addressBatches } from './database/address-batches.js';
export { Batches } from './database/batches.js';
export { binaryArray } from './database/binary-array.js';
export { Database, type Sql } from './database/database.js';
export { Lease } from './database/lease.js';
export { lockUntilCommit } from './database/lock.js';
export { eachOf, Lookups } from './database/lookups.js';
export {
  Any,
  Column,
  Entity,
  type FindManyOptions,
  ForeignKey,
  IsNull,
  LessThan,
  Not,
  PrimaryColumn,
  VirtualColumn,
} from './database/mapping.js';
export { isOutage, outage } from './database/outage.js';
export { revealed } from './database/rows.js';
export {
  BLOB_COLUMNS,
  SEALED,
  SEALED_COLUMNS,
  type SealedLocation,
} from './database/sealed-columns.js';
export { primaryUrl } from './database/server-urls.js';
export { attemptEach } from './jobs/attempt-each.js';
export { Jobs } from './jobs/jobs.js';
export { repeat } from './jobs/repeat.js';
export { clientAssertion } from './keys/client-assertion.js';
export { freshBytes } from './keys/fresh-bytes.js';
export { Keyring } from './keys/keyring.js';
export { newLastingSecret, openLastingSecret } from './keys/lasting-secret.js';
export { Sealer } from './keys/sealer.js';
export { LiveConfig, type PreparedChange } from './live-config.js';
export { createLogger, loggable, Logger } from './logging/logger.js';
export { Metrics, METRICS_MEDIA_TYPE } from './metrics/metrics.js';
export { holdsToken } from './metrics/scrape-token.js';
export { provide, provideBy, token } from './provide.js';
export { CellQueue, type SessionJob } from './queue/cell-queue.js';
export { RedisLink } from './queue/redis-link.js';
export { Wakeups } from './queue/wakeups.js';
export { roomInFolder, roomInPostgres } from './readiness/disk-room.js';
export { ReadinessChecks } from './readiness/readiness-checks.js';
export { BatchParts } from './rpc/batch-parts.js';
export { readLines } from './rpc/json-lines.js';
export {
  type CellBinding,
  cellBindingSchema,
  type CellEnd,
  type CellNews,
  type Interruption,
  ProxyControl,
  type RehearsalEnd,
  rehearsalEndSchema,
  type RehearsalTerms,
} from './rpc/proxy-control.js';
export { createRpcServer } from './rpc/rpc-server.js';
export { type Peer, serveConnection } from './rpc/serve-connection.js';
export { listenOnSocket, type SocketListener } from './rpc/socket-listener.js';
export { assertSocketPathFits, controlSocketPath } from './rpc/socket-path.js';
export type { Service } from './service.js';
export { describeSpan, failSpan, inSpan, openSpan, traceparent } from './tracing/spans.js';
export { startTracing } from './tracing/start-tracing.js';
