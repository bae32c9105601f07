export { driverOptions, startDriver } from './drivers.js';
export { cutText } from './output-capture.js';
export type * from './sandbox.js';
export { DEFAULT_IMPORTS } from './allowed-imports.js';
