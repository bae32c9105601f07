export { driverOptions, startDriver } from './drivers.js';
export { CellExecutor } from './execution/cell-executor.js';
export { CellLedger } from './execution/cell-ledger.js';
export { CellRunner } from './execution/cell-runner.js';
export { CellScreen } from './execution/cell-screen.js';
export { Rehearser } from './execution/rehearser.js';
export { SessionHost } from './execution/session-host.js';
export { SessionState } from './execution/session-state.js';
export { descendantsOf, procField, procStat } from './process-tree.js';
export type {
  DriverOptions,
  Execution,
  ExecutionRequest,
  InputFile,
  JavaScriptSettings,
  LostValue,
  RestoreResult,
  Sandbox,
  SandboxDriver,
  SnapshotRequest,
  SnapshotResult,
} from './sandbox.js';
export { SessionSandbox } from './session-sandbox.js';
