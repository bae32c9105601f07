export { tryModel } from './model-trial.js';
export { ModelClient } from './model/model-client.js';
export type { ModelMessage, ModelReply, ModelRequest, ToolCall } from './model/model-exchange.js';
export { addUsage } from './model/usage.js';
export { observe } from './observing/observation.js';
export { conductOf, conductRules } from './prompt/conduct.js';
export { RunDriver } from './run-driver.js';
export { RunService } from './run.service.js';
