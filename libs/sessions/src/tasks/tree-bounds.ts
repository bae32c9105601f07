import type { SubagentRules } from '@bx/config';
import { BxError } from '@bx/contract';
import type { Sql } from '@bx/runtime';
import { measureTree } from '../tables/tasks.js';

/** Call with the tree locked. `depth` is that of the run to be added. */
export async function assertTreeHasRoom(
  sql: Sql,
  { treeId, depth }: { treeId: string; depth: number },
  rules: SubagentRules,
): Promise<void> {
  const refuse = (reason: string): BxError =>
    new BxError('task_limit', `${reason} Do the work without another.`);
  if (depth > rules.maxDepth) {
    throw refuse(`Subagents may be nested ${rules.maxDepth} deep (subagents.maxDepth).`);
  }
  const { branches, tokens } = await measureTree(sql, treeId);
  if (branches >= rules.maxTasks) {
    throw refuse(`A run and its subagents may start ${rules.maxTasks} tasks (subagents.maxTasks).`);
  }
  if (tokens >= rules.maxTokens) throw refuse(outOfTokens(rules));
}

export async function assertTokensLeft(
  sql: Sql,
  treeId: string,
  rules: SubagentRules,
): Promise<void> {
  const { tokens } = await measureTree(sql, treeId);
  if (tokens >= rules.maxTokens) throw new BxError('token_limit', outOfTokens(rules));
}

function outOfTokens({ maxTokens }: SubagentRules): string {
  return `The run and its subagents have used their ${maxTokens} tokens (subagents.maxTokens).`;
}
