export { DataDir } from './data-dir.js';
export { type PrivateServer } from './private-server.js';
export { startPostgres } from './postgres.js';
export { findProgram } from './programs.js';
export { REDIS_PROGRAMS, startRedis } from './redis.js';
export { LLAMA_CONTEXT_TOKENS, startLlama } from './llama.js';
