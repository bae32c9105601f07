export * from './api/access.schema.js';
export * from './api/approval.schema.js';
export * from './api/audit.schema.js';
export * from './api/catalog.schema.js';
export * from './api/cell-fact.schema.js';
export * from './api/cell.schema.js';
export * from './api/connector.schema.js';
export * from './api/doubt.schema.js';
export * from './api/file.schema.js';
export * from './api/grant.schema.js';
export * from './api/health.schema.js';
export * from './api/input-request.schema.js';
export * from './api/key.schema.js';
export * from './api/list.schema.js';
export * from './api/metadata.schema.js';
export * from './api/overview.schema.js';
export * from './api/problem.schema.js';
export * from './api/receipt.schema.js';
export * from './api/run.schema.js';
export * from './api/schedule.schema.js';
export * from './api/script.schema.js';
export * from './api/session.schema.js';
export * from './api/sign-in.schema.js';
export * from './api/story.schema.js';
export * from './api/undo.schema.js';
export * from './api/withheld.schema.js';
export { cutMark, cutText, endsOf } from './cut-text.js';
export { ABORTED } from './errors/aborted.js';
export { backoffMs, readRetryAfter, retrying } from './errors/backoff.js';
export { BxError, messageOf, rootMessageOf } from './errors/bx-error.js';
export { withDeadline } from './errors/deadline.js';
export { FAILURE_CODES, PROBLEM_CODES, statusOfCode } from './errors/error-codes.js';
export { type FieldIssue, invalidField, ISSUE_CODES } from './errors/field-issue.js';
export { didYouMean } from './errors/nearest-name.js';
export { type Columns, fromColumns, toColumns } from './json/columns.js';
export {
  isJsonObject,
  isJsonText,
  isRawNumber,
  type Json,
  type JsonObject,
  jsonOrText,
  parseJson,
  rawNumber,
  scalarText,
  withPlainNumbers,
} from './json/exact-json.js';
export { tableHeaders } from './json/table-headers.js';
export { stringify, WrittenOnce } from './json/written-once.js';
