export { createMcpServer } from './mcp-server.js';
export { type Services, Workspace } from './workspace.js';
