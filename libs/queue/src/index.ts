export { CellQueue, type SessionJob } from './cell-queue.js';
export { RedisLink } from './redis-link.js';
export { Wakeups, type Watch } from './wakeups.js';
