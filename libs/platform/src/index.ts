export { createLogger, type Logger, loggable } from './logger.js';
export { Platform, type PreparedChange, type Service } from './platform.js';
export { attemptEach } from './attempt-each.js';
export { repeat, repeatForTenants } from './repeat.js';
export { ConfigFile } from './config-file.js';
export { startMonitorServer } from './monitor-server.js';
export { traceAs } from './trace-as.js';
