export { CompiledRule } from './approval-rules.js';
export {
  type Caller,
  canAudit,
  type Delegation,
  effectiveRoles,
  isAdmin,
  mayActFor,
} from './caller.js';
export { masksCover, rowsCover } from './coverage.js';
export { checkReach } from './entities/check-reach.js';
export { hiddenInFigures } from './entities/hidden-in-figures.js';
export { accessTo, explainAccess, rowRulesOn } from './explain-access.js';
export { compileExpression, type Expression } from './expression.js';
export { plainName } from './field-names.js';
export type { FlowOperation } from './flows/declared-fields.js';
export type { Destination } from './flows/destination-arguments.js';
export { findIdleFlows } from './flows/idle-flows.js';
export { flowsOf, type OperationFlows } from './flows/operation-flows.js';
export { findIdleRules, findRelatedFields } from './idle-rules.js';
export { leavesOf, mapLeaves } from './leaves.js';
export { MaskRules } from './masks/mask-rules.js';
export { checkMaskedArguments } from './masks/masked-arguments.js';
export { Masker } from './masks/masker.js';
export { checkPlacedArguments } from './masks/placed-arguments.js';
export { holdsStars, isStars } from './masks/stars.js';
export { findPatterns } from './masks/text-patterns.js';
export { outlineAccess, outlineOperations } from './outline-access.js';
export { matchesAny } from './patterns.js';
export { hasNarrowed, type ReadRights } from './read-rights.js';
export { Rights } from './rights.js';
export { type RowVerdict, rowVerdicts } from './rows/describe-coverage.js';
export type { Parent, ParentRead } from './rows/parents/parent-records.js';
export { compileRowRules } from './rows/row-condition.js';
export type { RowScope } from './rows/row-scope.js';
export { hiddenBeneath, tableViewsFor } from './tables/table-views.js';
export { CallTokens, type VaultEntry } from './tokens/call-tokens.js';
export { TokenRestorer } from './tokens/restore-tokens.js';
export { isToken, Tokenizer, tokensIn } from './tokens/tokenizer.js';
