export { CellRunner } from './cell-runner.js';
export { SessionHost } from './session-host.js';
