export { type Caller, canAudit, effectiveRoles, isAdmin } from './caller.js';
export { checkMaskedArguments } from './masked-arguments.js';
export { Masker } from './masker.js';
export { hasNarrowed, type ReadRights } from './read-rights.js';
export { Rights } from './rights.js';
export { Tokenizer } from './tokenizer.js';
export { CompiledRule } from './approval-rules.js';
export { compileExpression } from './expression.js';
