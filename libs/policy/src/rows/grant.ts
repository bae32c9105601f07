import type { JsonObject } from '@bx/contract';
import type { Lookout } from './lookout.js';
import type { ParentTest } from './parents/parent-test.js';
import type { RowTest } from './row-test.js';

/** The rules of one role that allows an operation, as they apply to one call. */
export interface Grant {
  /** Absent where it stands for several roles. */
  role?: string;
  /** Those that the operation's own records must all pass. */
  conditions: RowTest[];
  parents: ParentTest[];
  /** If no rule names the operation: what to add to the config, should its reply prove unfit. */
  advice?: string;
  /** For the records of any of the role's rules, which may turn up anywhere in the call. */
  lookouts: Lookout[];
  /** Why the role does not allow the operation after all. */
  denial?: string;
}

export function objectionOf({ denial, lookouts }: Grant, args: JsonObject): string | undefined {
  return denial ?? lookouts.map((lookout) => lookout.objectionToArguments(args)).find(Boolean);
}

export function hasOwnRules({ conditions, parents }: Grant): boolean {
  return conditions.length + parents.length > 0;
}
