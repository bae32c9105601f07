export { Journal, type CallOutcome, type RecordPrint, type WriteRequest } from './journal.js';
export { matchKey, outputDigest } from './matching.js';
export { Snapshots } from './snapshots.js';
export { type Artifact, SealedFiles } from './sealed-files.js';
export { namePlaceholders, type Placeholder, replacePlaceholders } from './placeholders.js';
