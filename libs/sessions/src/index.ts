export { AgentDirectory } from './agent-directory.js';
export { CellDispatcher } from './cell-dispatcher.js';
export { CellService } from './cell.service.js';
export { SessionService } from './session.service.js';
export { FileService } from './file.service.js';
