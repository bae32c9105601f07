export { tryModel } from './model-trial.js';
export { observe } from './observing/observation.js';
export { conductOf, conductRules } from './prompt/conduct.js';
export { RunDriver } from './run-driver.js';
export { RunService } from './run.service.js';
