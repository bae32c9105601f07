export { observe } from './observation.js';
export { RunDriver } from './run-driver.js';
export { RunService } from './run.service.js';
