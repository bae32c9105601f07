export { exportReceipt } from './export-receipt.js';
export { type CellVerdict, replayReceipt } from './replay-receipt.js';
