export { CellRunner } from './cell-runner.js';
export { SessionHost } from './session-host.js';
export { SessionState } from './session-state.js';
