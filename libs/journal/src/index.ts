export { Journal, type CallOutcome, type WriteRequest } from './journal.js';
export { matchKey, outputDigest } from './matching.js';
export { Snapshots } from './snapshots.js';
export { type Artifact, SealedFiles } from './sealed-files.js';
