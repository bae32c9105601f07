export { readOverview } from './overview.js';
export { listWorkers } from './workers.js';
